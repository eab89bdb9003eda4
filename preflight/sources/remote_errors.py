"""What a storage client's error may say in a report."""

import os
import re

from preflight.text import shortened


def reason_without_secrets(error: BaseException) -> str:
    """A URL's query may be a signature, and a server's reply may repeat the request, keys and tokens included."""
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error) or type(error).__name__)
    code = re.search(r"<Code>(\w+)</Code>", text)
    text = re.split(r"Debug source|<\?xml|<Error|<!?(?i:html|doctype)", text)[0]
    text = re.sub(r"\?[^\s)]+|(?<=//)[^/\s]*@", "", text)
    for name, value in os.environ.items():
        if len(value) > 5 and re.search("KEY|SECRET|TOKEN|PASSWORD|CREDENTIAL", name):
            text = text.replace(value, f"${name}")
    return shortened(" ".join(text.split()).rstrip(".:\ufeff "), 400) + (f" ({code[1]})" if code else "")
