#!/bin/busybox sh
# shellcheck shell=dash
# Process 1 of the guest. Only the EFI partition outlasts a reboot.
/bin/busybox --install -s /bin
export PATH=/bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
mkdir -p /dev/pts /root
mount -t devpts devpts /dev/pts
while read -r module; do insmod "/modules/$module"; done </modules/order
mount -t efivarfs efivarfs /sys/firmware/efi/efivars
until mount -t vfat /dev/sda1 /boot/efi 2>/dev/null; do sleep 0.2; done
efibootmgr | grep -q ' debian' ||
    efibootmgr --quiet --create --disk /dev/sda --label debian --loader '\EFI\debian\shimx64.efi'

chmod 755 /
printf '%s\n' root:x:0:0::/root:/bin/sh user:x:1000:0::/root:/bin/sh >/etc/passwd
mkdir /root/.ssh /etc/pam.d
cp /authorized_keys /root/.ssh/
chmod -R a+rX /root
chmod 4755 /bin/sudo
echo 'Plugin sudoers_policy /lib/sudoers.so' >/etc/sudo.conf
printf '%s\n' 'Defaults !fqdn' 'user ALL=NOPASSWD: ALL' >/etc/sudoers
printf '%s required /lib/pam_permit.so\n' auth account session >/etc/pam.d/sudo
ip address add 10.0.2.15/24 dev eth0
ip link set eth0 up
mkdir /etc/dropbear
dropbear -R -s

# BusyBox's reboot sends this signal.
trap 'killall dropbear; sleep 1; umount -l /boot/efi; reboot -f' TERM
echo "the guest is ready"
while :; do
    sleep 1000 &
    wait $!
done
