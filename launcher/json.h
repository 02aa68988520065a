// As much JSON as the daemon's protocol needs: writing strings, and reading the fields of a flat object.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  char *bytes;
  size_t length, room;
} Text;

static void add_bytes(Text *text, const char *bytes, size_t length) {
  if (text->length + length >= text->room) {
    text->room = 2 * (text->length + length) + 256;
    text->bytes = realloc(text->bytes, text->room);
    if (!text->bytes) abort();
  }
  memcpy(text->bytes + text->length, bytes, length);
  text->length += length;
  text->bytes[text->length] = 0;
}

static void add(Text *text, const char *words) { add_bytes(text, words, strlen(words)); }

// Bytes that are not UTF-8 pass as they are. The daemon reads them as Node would have.
static void add_quoted(Text *text, const char *bytes, size_t length) {
  add(text, "\"");
  for (size_t at = 0; at < length; at++) {
    unsigned char byte = (unsigned char)bytes[at];
    if (byte >= ' ' && byte != '"' && byte != '\\') add_bytes(text, bytes + at, 1);
    else {
      char escape[8];
      snprintf(escape, sizeof escape, "\\u%04x", byte);
      add(text, escape);
    }
  }
  add(text, "\"");
}

// The daemon writes \u only for control characters and for halves of surrogate pairs, which UTF-8 cannot hold.
static const char *add_unescaped(Text *text, const char *escape) {
  static const char LETTERS[] = "bfnrt", MEANINGS[] = "\b\f\n\r\t";
  if (*escape != 'u') {
    const char *letter = strchr(LETTERS, *escape);
    add_bytes(text, letter ? MEANINGS + (letter - LETTERS) : escape, 1);
    return escape + 1;
  }
  char digits[5] = {0};
  strncpy(digits, escape + 1, 4);
  long unit = strtol(digits, NULL, 16);
  char byte = (char)unit;
  if (unit < 0x80) add_bytes(text, &byte, 1);
  else add(text, "\xef\xbf\xbd");
  return escape + 1 + strlen(digits);
}

// What follows a key, given with its quotes and colon. No string can hold that, since its quotes would be escaped.
static const char *value_at(const char *object, const char *key) {
  const char *found = strstr(object, key);
  return found ? found + strlen(key) : "";
}

static Text string_at(const char *object, const char *key) {
  Text text = {0};
  add(&text, "");
  const char *at = value_at(object, key);
  if (*at++ != '"') return text;
  for (;;) {
    size_t plain = strcspn(at, "\"\\");
    add_bytes(&text, at, plain);
    at += plain;
    if (*at != '\\' || !at[1]) return text;
    at = add_unescaped(&text, at + 1);
  }
}
