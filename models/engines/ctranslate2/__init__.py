"""The `cpu` preset's engine: int8 weights on CTranslate2."""
