"""Discord's objects, with the fields that discord.py reads, and the one server that tests live in."""

APPLICATION = BOT = 900_000_000_000_000_001
SERVER, OTHER_SERVER = 900_000_000_000_000_002, 900_000_000_000_000_003
GENERAL, HELP, FORUM, ELSEWHERE, DIRECT, BOT_ROLE = range(900_000_000_000_000_010, 900_000_000_000_000_016)
ASKER, BYSTANDER, MANAGER = range(900_000_000_000_000_020, 900_000_000_000_000_023)
MANAGE_SERVER, MANAGE_MESSAGES, MESSAGE_CONTENT, EPHEMERAL = 1 << 5, 1 << 13, 1 << 15, 1 << 6
CHANNELS = {GENERAL: (SERVER, 0), HELP: (SERVER, 0), FORUM: (SERVER, 15), ELSEWHERE: (OTHER_SERVER, 0)}
TIME = "2026-01-01T00:00:00+00:00"


def user(id, bot=False):
    name = "knownfail" if id == BOT else f"user{id % 1000}"
    return {"id": str(id), "username": name, "discriminator": "0", "avatar": None, "bot": bot or id == BOT}


def member(id):
    permissions = MANAGE_SERVER | MANAGE_MESSAGES if id == MANAGER else 0
    return {"user": user(id), "roles": [], "joined_at": TIME, "flags": 0, "permissions": str(permissions)}


def application():
    return {
        **{"id": str(APPLICATION), "name": "knownfail", "description": "", "icon": None, "verify_key": "0"},
        **{"bot_public": False, "bot_require_code_grant": False, "owner": user(MANAGER), "flags": 0},
    }


def channel(id):
    if id == DIRECT:
        return {"id": str(id), "type": 1, "recipients": [user(ASKER)]}
    server, kind = CHANNELS[id]
    return {
        **{"id": str(id), "guild_id": str(server), "type": kind, "name": f"channel{id % 100}"},
        **{"position": 0, "permission_overwrites": [], "permissions": "0"},
    }


def thread(id, parent, name, owner):
    return {
        **{"id": str(id), "guild_id": str(SERVER), "parent_id": str(parent), "owner_id": str(owner)},
        **{"type": 11, "name": name, "message_count": 0, "member_count": 1, "newly_created": True},
        "thread_metadata": {"archived": False, "auto_archive_duration": 60, "archive_timestamp": TIME},
    }


def guild(id, threads):
    role = {"id": str(BOT_ROLE), "name": "knownfail", "managed": True, "tags": {"bot_id": str(BOT)}}
    role["colors"] = {"primary_color": 0}
    return {
        **{"id": str(id), "name": "A server", "owner_id": str(MANAGER), "member_count": 4, "roles": [role]},
        "channels": [channel(one) for one, (server, _) in CHANNELS.items() if server == id],
        "threads": threads if id == SERVER else [],
        "members": [member(BOT)],
    }


def message(id, place, author, **fields):
    return {
        **{"id": str(id), "channel_id": place["id"], "author": author, "type": 0, "timestamp": TIME},
        **{"content": "", "attachments": [], "embeds": [], "mentions": [], "mention_roles": [], "flags": 0},
        **{"edited_timestamp": None, "tts": False, "mention_everyone": False, "pinned": False},
        **({"guild_id": place["guild_id"]} if "guild_id" in place else {}),
        **fields,
    }
