"""Makes SIGTERM clean up as Ctrl-C does, and both stop DuckDB at once."""

import signal
import socket
import threading


class _Terminated(KeyboardInterrupt):
    """As a KeyboardInterrupt, it also makes psycopg cancel its query."""


def stop_on_signals() -> None:
    listening, signalled = socket.socketpair()
    signalled.setblocking(False)
    signal.set_wakeup_fd(signalled.detach())

    def terminate(*_: object) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # A second one must not cut the clean-up short.
        raise _Terminated

    def watch() -> None:
        """Python itself sees a signal only when a long step of a query is over."""
        while received := listening.recv(1):
            if received[0] in (signal.SIGINT, signal.SIGTERM):
                from preflight.sql.session import Session

                Session.interrupt_all()

    signal.signal(signal.SIGTERM, terminate)
    threading.Thread(target=watch, daemon=True).start()


def signal_behind(error: BaseException | None) -> signal.Signals | None:
    """DuckDB may report a signal as an error of its own, caused by the KeyboardInterrupt."""
    if isinstance(error, KeyboardInterrupt):
        return signal.SIGTERM if isinstance(error, _Terminated) else signal.SIGINT
    return signal_behind(error.__context__) if error else None
