create table t(x, y);
create index i on t(x);
with recursive n(x) as (select 1 union all select x + 1 from n limit 20000)
insert into t select x * 7919 % 20011, printf('row %d', x) from n;
select count(*), max(y) from (select y from t group by x % 1000, y order by y);
