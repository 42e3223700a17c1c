"""Errors and warnings, for people who have sent a request and typed no command."""

import re

_REWORDINGS = {
    r"^data:([0-9]+): ": r"line \1: ",
    r"^data: ": "",
    r" with --encoding": " as the encoding",
    r"--input-format (\w+)": r"the input format \1",
    r"--keep leaves given heads alone.*": "“keep my annotation” leaves given heads alone",
    r": name its text with --text-column.*": "",
    r", unless --text-elements names it": "",
}


def for_people(message: object) -> str:
    text = str(message)
    for pattern, replacement in _REWORDINGS.items():
        text = re.sub(pattern, replacement, text)
    return text
