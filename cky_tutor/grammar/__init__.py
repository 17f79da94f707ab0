"""Context-free grammars: rules, reading and writing, checks, and Chomsky normal form."""
