"""Prints docs/commands.md, from each command's --help."""

import click

from word2vec_cli.cli.main import COMMANDS, cli, load_command

INTRODUCTION = """# Commands

This page is each command's `--help`. `make docs` writes it.
"""


def reference():
    parts = [INTRODUCTION]
    commands = {"word2vec": cli} | {f"word2vec {name}": load_command(name) for name in COMMANDS}
    for name, command in commands.items():
        text = command.get_help(click.Context(command, info_name=name, terminal_width=100))
        parts.append(f"## {name}\n\n```\n{text}\n```\n")
    return "\n".join(parts)


if __name__ == "__main__":
    print(reference(), end="")
