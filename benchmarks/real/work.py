"""Calls, dictionaries, strings and sorting, with no import."""


def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


words = {}
for i in range(40000):
    word = f"{i * 7919 % 10007:x}"
    words[word] = words.get(word, 0) + len(word.upper())
print(fibonacci(23), sorted(words.items(), key=lambda item: (-item[1], item[0]))[0])
