"""How tables relate: keys and cubes."""
