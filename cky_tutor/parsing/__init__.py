"""The CKY algorithm: one chart fill, its events, and the forest that it packs."""
