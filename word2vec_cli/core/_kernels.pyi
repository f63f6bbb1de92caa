ROW_ALIGNMENT: int
TILE_INPUTS: int
TILE_OUTPUTS: int
BATCH_SCORES: int

def supported_isas() -> list[str]: ...
def active_isa() -> str: ...
