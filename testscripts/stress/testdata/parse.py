"""Writes FILE.tree for each FILE that Python can parse."""

import ast
import sys

for name in sys.argv[1:]:
    try:
        with open(name, "rb") as source:
            tree = ast.parse(source.read())
    except SyntaxError:
        continue
    for node in ast.walk(tree):
        match node:
            # The spacing in a docstring is layout.
            case ast.Expr(value=ast.Constant(value=str(words))):
                node.value.value = " ".join(words.split())
            case ast.Constant():
                node.kind = None
    with open(name + ".tree", "w") as out:
        out.write(ast.dump(tree, indent=0))
