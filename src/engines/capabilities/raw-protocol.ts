/** Another program's line to the browser. Messages are the protocol's own text. */
export interface ProtocolChannel {
  send(message: string): void;
  close(): void;
}

export interface ProtocolClient {
  onMessage(message: string): void;
  onClose(): void;
}
