// Signs in, and prints what each action changed. Usage: node sign-in.js URL EMAIL, with the password in $PASSWORD.
import { launch } from 'reins-browser';

const [url, email = ''] = process.argv.slice(2);
const browser = await launch();
try {
  await browser.open({ url });
  await browser.find({ by: 'label', query: 'Email', action: 'fill', value: email });
  await browser.find({ by: 'label', query: 'Password', action: 'fill', value: process.env.PASSWORD });
  const { text, report } = await browser.press({ keys: ['Enter'] });
  console.log(text);
  if (report?.notices.some(({ kind }) => kind === 'request')) process.exitCode = 1;
} finally {
  await browser.dispose();
}
