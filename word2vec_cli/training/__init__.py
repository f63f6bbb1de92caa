"""From word ids to matrices."""
