"""One attempt to deliver one alert."""

import logging
import re
from collections.abc import Callable

import orjson

from stream_app.config.delivery import ReceiverSettings
from stream_app.detect import Alert
from stream_app.errors import UsageError
from stream_app.notify.message import body_of, title_of

Deliver = Callable[[Alert], None]

# The addresses that chat services hand out would refuse an alert's JSON, some of them with status 200.
_CHAT_WEBHOOKS = {
    r"^https://hooks\.slack\.com/services/": "slack://",
    r"^https://oapi\.dingtalk\.com/robot/send\?access_token=": "dingtalk://",
    r"^https://open\.feishu\.cn/open-apis/bot/v2/hook/": "feishu://",
    r"^https://open\.larksuite\.com/open-apis/bot/v2/hook/": "lark://",
}


class DeliveryError(Exception):
    """A failed attempt, with a message that is safe to log."""


def open_receiver(name: str, settings: ReceiverSettings, timeout_seconds: float) -> Deliver:
    for library in ("apprise", "urllib3"):  # both log the URLs that they call
        logging.getLogger(library).setLevel(logging.CRITICAL + 1)
    url = _read_url(name, settings)
    for address, scheme in _CHAT_WEBHOOKS.items():
        url = re.sub(address, scheme, url)
    open_url = _webhook if url.lower().startswith(("http://", "https://")) else _apprise
    try:
        return open_url(url, timeout_seconds)
    except ValueError:
        raise UsageError(
            f"notify.receivers.{name}: the URL should be http(s)://… for a JSON webhook, "
            "or an apprise URL such as slack://…, dingtalk://…, feishu://… or mailtos://…"
        ) from None


def _read_url(name: str, settings: ReceiverSettings) -> str:
    if settings.url is not None:
        return settings.url.get_secret_value().strip()
    assert settings.url_file is not None
    try:
        return settings.url_file.read_text("utf-8").strip()
    except (OSError, UnicodeError) as error:
        reason = error.strerror if isinstance(error, OSError) else "not UTF-8"
        raise UsageError(f"notify.receivers.{name}.url_file: cannot read the file: {reason}") from None


def _webhook(url: str, timeout_seconds: float) -> Deliver:
    import requests

    requests.Request("POST", url).prepare()  # refuses a malformed URL now, not at the first alert

    def deliver(alert: Alert) -> None:
        with requests.post(
            url,
            data=orjson.dumps(alert),
            headers={"Content-Type": "application/json", "Idempotency-Key": alert["id"]},
            timeout=timeout_seconds,
            allow_redirects=False,  # a redirect would be followed by a GET, without the alert
            stream=True,  # the answer's body is never read
        ) as response:
            if not 200 <= response.status_code < 300:
                raise DeliveryError(f"HTTP {response.status_code}")

    return deliver


def _apprise(url: str, timeout_seconds: float) -> Deliver:
    import apprise

    asset = apprise.AppriseAsset(app_id="Stancewatch", app_desc="Stancewatch", image_url_mask="", image_url_logo="")
    service = apprise.Apprise.instantiate(url, asset=asset)
    if service is None:
        raise ValueError
    service.socket_connect_timeout = service.socket_read_timeout = timeout_seconds
    client = apprise.Apprise(service, asset=asset)

    def deliver(alert: Alert) -> None:
        if not client.notify(body_of(alert), title_of(alert), "warning", body_format="text"):
            raise DeliveryError(f"{service.service_name} refused it or could not be reached")

    return deliver
