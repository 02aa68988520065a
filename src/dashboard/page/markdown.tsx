// A model's Markdown as elements. A page may have put words in its mouth, so HTML stays text and no picture is fetched.
import { lexer, type MarkedToken, type Token } from 'marked';
import type { ComponentChildren } from 'preact';

const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', '#39': "'" };

/** The lexer escapes text for HTML, which Preact would do again. */
const unescaped = (text: string) => text.replace(/&(amp|lt|gt|quot|#39);/g, (_, name: string) => ENTITIES[name] ?? '');

const all = (tokens: Token[]): ComponentChildren => tokens.map((token) => one(token as MarkedToken));

function one(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case 'space':
    case 'def':
      return null;
    case 'text':
      return 'tokens' in token && token.tokens ? all(token.tokens) : unescaped(token.text);
    case 'escape':
      return unescaped(token.text);
    case 'paragraph':
      return <p>{all(token.tokens)}</p>;
    case 'heading':
      return (
        <p>
          <strong>{all(token.tokens)}</strong>
        </p>
      );
    case 'strong':
    case 'em':
    case 'del':
    case 'blockquote':
      return <token.type>{all(token.tokens)}</token.type>;
    case 'br':
    case 'hr':
      return <token.type />;
    case 'codespan':
      return <code>{unescaped(token.text)}</code>;
    case 'code':
      return <pre>{token.text}</pre>;
    case 'link':
      return /^https?:\/\//i.test(token.href) ? (
        <a href={token.href} title={token.href} target="_blank" rel="noopener noreferrer">
          {all(token.tokens)}
        </a>
      ) : (
        all(token.tokens)
      );
    case 'list': {
      const items = token.items.map(({ tokens, task, checked }, index) => (
        <li key={index}>
          {task && (checked ? '☑ ' : '☐ ')}
          {all(tokens)}
        </li>
      ));
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case 'table':
      return (
        <table>
          {[token.header, ...token.rows].map((cells, row) => (
            <tr key={row}>
              {cells.map(({ tokens }, index) =>
                row ? <td key={index}>{all(tokens)}</td> : <th key={index}>{all(tokens)}</th>,
              )}
            </tr>
          ))}
        </table>
      );
    default:
      return token.raw;
  }
}

export const Markdown = ({ text }: { text: string }) => <div class="markdown">{all(lexer(text))}</div>;
