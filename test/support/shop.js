const LOGIN = `<title>Sign in</title><main><h1>Sign in</h1>
<form onsubmit="event.preventDefault(); fetch('/api/login', { method: 'POST', body: password.value }).then(({ ok }) => ok ? location.assign('/orders') : (problem.textContent = 'Wrong password.'))">
<label>Email <input id="email"></label><label>Password <input id="password" type="password"></label>
<button>Sign in</button><p id="problem" role="alert"></p></form></main>`;

const ORDERS = `<title>Orders</title><main><h1>Your orders</h1>
<table id="orders"><tr><th>Item</th><th>Price</th></tr><tr><td>Anvil</td><td>40</td></tr><tr><td>Rope</td><td>5</td></tr></table>
<label>Size <select id="size"><option>Small</option><option>Large</option></select></label>
<label><input id="gift" type="checkbox"> Gift</label><label>Note <input id="note"></label>
<button onclick="outcome.textContent = 'Order placed'">Place order</button><p id="outcome" role="status"></p>
<button onclick="confirm('Sure?')">Delete all</button>
<a id="invoice" href="/invoice" download="invoice.txt">Invoice</a><input id="attachment" type="file" aria-label="Attachment">
<iframe id="help" srcdoc="<p>Ask us</p>"></iframe><div style="height: 2000px"></div></main>`;

/** A login form whose password is `correct-horse`, and the page behind it. */
export function serveShop(site) {
  site.route('/invoice', (_, response) => response.writeHead(200, { 'content-type': 'text/plain' }).end('45'));
  site.route('/api/login', async (request, response) => {
    const isRight = (await request.toArray()).join('') === 'correct-horse';
    response.writeHead(isRight ? 200 : 401, isRight ? { 'set-cookie': 'user=ada; Path=/' } : {}).end();
  });
  return { login: site.route('/login', LOGIN), orders: site.route('/orders', ORDERS) };
}
