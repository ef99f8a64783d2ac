"""The messages as Gemini CLI itself would load them at each point of its change log."""

from ctxprof.readers.content import fields
from ctxprof.readers.files.source import Json


class Document:
    def __init__(self) -> None:
        self.summary = ""
        self._is_stamped = False
        self._messages: dict[str, Json] = {}
        self._latest: list[str] = []  # of the new messages on the last lines

    def messages(self) -> list[Json]:
        return list(self._messages.values())

    def shows_a_loss(self, record: Json) -> bool:
        """Each time stamp follows a change, and each patch is of a message that is there."""
        was_stamp, self._is_stamped = self._is_stamped, list(fields.mapping(record.get("$set"))) == ["lastUpdated"]
        updates = fields.mappings(fields.mapping(record.get("$patch")).get("updates"))
        return (was_stamp and self._is_stamped) or any(
            fields.text(one.get("id")) not in self._messages for one in updates
        )

    def take(self, record: Json) -> list[str]:
        """Returns the messages just before it that came from no one: a rewrite appends its own, and then its patch."""
        latest, self._latest = self._latest, []
        changes = fields.mapping(record.get("$set")) or record
        if "$patch" in record:
            self._patch(fields.mapping(record["$patch"]))
        elif "$rewindTo" in record:
            while self._messages and self._messages.popitem()[0] != record["$rewindTo"]:
                pass
        elif "type" in record:
            id = fields.text(record.get("id"))
            if id not in self._messages and not record.get("tokens"):
                latest.append(id)
                self._latest = latest
            self._messages[id] = record
        else:
            self.summary = fields.text(changes.get("summary")) or self.summary
            if "messages" in changes:
                self._messages = {fields.text(one.get("id")): one for one in fields.mappings(changes["messages"])}
        return latest

    def _patch(self, patch: Json) -> None:
        for update in (patch, *fields.mappings(patch.get("updates"))):
            if (id := fields.text(update.get("id"))) in self._messages:
                self._messages[id] = _updated(self._messages[id], update)
        for id in _ids(patch.get("removeIds")):
            self._messages.pop(id, None)
        for id in _ids(patch.get("orderIds")):
            if id in self._messages:
                self._messages[id] = self._messages.pop(id)


def _updated(message: Json, update: Json) -> Json:
    changed = {fields.text(call.get("id")): call for call in fields.mappings(update.get("toolCalls"))}
    calls = [call | changed.get(fields.text(call.get("id")), {}) for call in fields.mappings(message.get("toolCalls"))]
    return message | update | {"toolCalls": calls}


def _ids(value: object) -> list[str]:
    return list(map(fields.text, value)) if type(value) is list else []
