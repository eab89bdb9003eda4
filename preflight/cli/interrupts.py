"""Makes Ctrl-C stop DuckDB at once. Python sees a signal only when a long step of a query is over."""

import signal
import socket
import threading


def stop_queries_on_ctrl_c() -> None:
    listening, signalled = socket.socketpair()
    signalled.setblocking(False)
    signal.set_wakeup_fd(signalled.detach())

    def watch() -> None:
        while received := listening.recv(1):
            if received[0] == signal.SIGINT:
                from preflight.sql.session import Session

                Session.interrupt_all()

    threading.Thread(target=watch, daemon=True).start()


def was_interrupted(error: BaseException | None) -> bool:
    """DuckDB may report Ctrl-C as an error of its own, caused by the KeyboardInterrupt."""
    return error is not None and (isinstance(error, KeyboardInterrupt) or was_interrupted(error.__context__))
