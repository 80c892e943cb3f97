"""Prints each mail that it is sent. It runs in a pod whose image has only the standard library."""

import socketserver


class Session(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        self.wfile.write(b"220 sink\r\n")
        for line in self.rfile:
            verb = line[:4].upper()
            if verb == b"DATA":
                self.wfile.write(b"354 go on\r\n")
                print(b"".join(iter(self.rfile.readline, b".\r\n")).decode().replace("\r\n", "\n"))
            self.wfile.write(b"221 bye\r\n" if verb == b"QUIT" else b"250 ok\r\n")


socketserver.ThreadingTCPServer(("", 2525), Session).serve_forever()
