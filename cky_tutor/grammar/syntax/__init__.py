"""The passes from text to rules: lines, alternatives, weights, symbols.

Much of the notation is ambiguous within one line: `1` is a weight or a word, `#` a comment or a
word, `AB` one symbol or two. So each pass sees the whole grammar before it decides, and refuses
where the whole grammar does not settle the matter. docs/grammars.md describes the syntax.
"""
