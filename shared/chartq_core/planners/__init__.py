"""Whatever answers a routing or correcting call with tool calls."""
