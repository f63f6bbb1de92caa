def tokenize_block(
    text: bytes,
    lower: bool = True,
    drops_symbols: bool = False,
    joins_compounds: bool = False,
    unwraps: bool = False,
) -> bytes: ...
