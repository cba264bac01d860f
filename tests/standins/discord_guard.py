"""Points discord.py at a stand-in, and leaves this process no way to anything but the stand-ins.

As a script it is the `kb` command so confined: python -m tests.standins.discord_guard PORT serve discord
"""

import socket
import sys

import discord
import pytest
import yarl


class Escaped(RuntimeError):
    """Not an OSError, which a client would take for a passing fault and retry."""


def confine(patch, discord_port, *other_ports):
    """Returns the list in which attempts to go elsewhere are noted."""
    attempts = []
    allowed = [("127.0.0.1", port) for port in (discord_port, *other_ports)]

    def guard(owner, name, permitted):
        real = getattr(owner, name)

        def guarded(*arguments, **options):
            if not permitted(*arguments):
                attempts.append(arguments)
                raise Escaped(f"{name}{arguments} does not lead to a stand-in")
            return real(*arguments, **options)

        patch.setattr(owner, name, guarded)

    guard(socket, "getaddrinfo", lambda host, *_: host == "127.0.0.1")
    for name in ("connect", "connect_ex"):
        guard(socket.socket, name, lambda _, address: address in allowed)
    patch.setattr(discord.http.Route, "BASE", f"http://127.0.0.1:{discord_port}/api/v10")
    gateway = yarl.URL(f"ws://127.0.0.1:{discord_port}/")
    patch.setattr(discord.gateway.DiscordWebSocket, "DEFAULT_GATEWAY", gateway)
    return attempts


if __name__ == "__main__":
    from kb.cli.main import main

    confine(pytest.MonkeyPatch(), int(sys.argv[1]))
    main(sys.argv[2:], prog_name="kb")
