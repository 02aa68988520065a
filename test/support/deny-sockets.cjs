// Loaded with --require, this fails each connection to a Unix socket as the sandboxes of coding agents do.
const { Socket } = require('node:net');

Socket.prototype.connect = function () {
  const error = Object.assign(new Error('connect EPERM'), { code: 'EPERM', syscall: 'connect' });
  process.nextTick(() => this.destroy(error));
  return this;
};
