"""The hash-keyed feature store and its index."""
