// Prints, as CSV, the largest table of the page that `reins open` or an MCP client has open. Usage: node print-table.js
import { connect } from 'reins-browser';

const browser = await connect();
const { text } = await browser.extract({ format: 'csv', all: true });
console.log(text);
