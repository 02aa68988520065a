// The `reins` command without Node's start. It does what src/cli/main.ts does for an ordinary command, and hands all
// else to that. `reins install --launcher` compiles it, with NODE, CLIENT and VERSION_FILE defined as paths.
#include "json.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <strings.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { SILENCE_LIMIT_MS = 10000, LONGEST_SOCKET_PATH = 103, STDIN_LIMIT = 64 << 20 };

extern char **environ;
static char **words;
static int to_daemon = -1;
static int has_started;
static enum { NOTHING, WHOLE_INPUT, CONSENT } awaited;
static Text input;

// With an `outcome`, the command may have run, so Node only explains.
static void hand_to_node(const char *outcome) {
  if (to_daemon >= 0) close(to_daemon);
  if (outcome) setenv("REINS_LAUNCHER_OUTCOME", outcome, 1);
  size_t count = 0;
  while (words[count]) count++;
  char **line = calloc(count + 3, sizeof *line);
  if (!line) abort();
  line[0] = NODE;
  line[1] = CLIENT;
  memcpy(line + 2, words, count * sizeof *line);
  if (access(CLIENT, R_OK) == 0) {
    execv(NODE, line);
    execvp("node", line);
  }
  fputs("✗ Reins or Node has moved since this launcher was made.\n  Run `reins install --launcher` with the Node client.\n",
        stderr);
  exit(1);
}

// A reader that has gone, such as `head`, wants no more.
static void write_all(int descriptor, Text text) {
  for (size_t done = 0; done < text.length;) {
    ssize_t written = write(descriptor, text.bytes + done, text.length - done);
    if (written >= 0) done += (size_t)written;
    else if (errno == EAGAIN) poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
    else if (errno != EINTR) return;
  }
}

// False at the end of the stream.
static int read_more(int descriptor, Text *text) {
  static char chunk[65536];
  ssize_t length = read(descriptor, chunk, sizeof chunk);
  add_bytes(text, chunk, length > 0 ? (size_t)length : 0);
  return length > 0 || (length < 0 && (errno == EAGAIN || errno == EINTR));
}

static const char *variable(const char *name) {
  const char *value = getenv(name);
  return value && *value ? value : NULL;
}

static int is_ordinary(void) {
  for (char **word = words; *word; word++)
    if (!strncmp(*word, "--namespace", 11) || !strcmp(*word, "--help") || !strcmp(*word, "-h")) return 0;
  return !variable("REINS_NAMESPACE") && !variable("AGENT_BROWSER_NAMESPACE") && !variable("REINS_SOCKET_DIR") &&
         !variable("AGENT_BROWSER_SOCKET_DIR");
}

static int connect_to_daemon(void) {
  const char *own = variable("REINS_HOME"), *home = own ? own : variable("HOME");
  if (!home || *home != '/' || strstr(home, "..")) return 0;
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  int length = snprintf(address.sun_path, sizeof address.sun_path, "%s%s/run/default.sock", home, own ? "" : "/.reins");
  if (length > LONGEST_SOCKET_PATH) return 0;
  // Without blocking, since a frozen daemon's backlog fills up.
  to_daemon = socket(AF_UNIX, SOCK_STREAM, 0);
  fcntl(to_daemon, F_SETFL, O_NONBLOCK);
  return connect(to_daemon, (struct sockaddr *)&address, sizeof address) == 0;
}

static Text request(void) {
  // Read at each call, so that the launcher follows an upgrade.
  Text version = {0}, line = {0};
  char cwd[PATH_MAX];
  int file = open(VERSION_FILE, O_RDONLY | O_CLOEXEC);
  if (file < 0 || !read_more(file, &version) || !getcwd(cwd, sizeof cwd)) hand_to_node(NULL);
  add(&line, "{\"protocol\":1,\"version\":");
  add_quoted(&line, version.bytes, version.length);
  add(&line, ",\"cwd\":");
  add_quoted(&line, cwd, strlen(cwd));
  add(&line, ",\"argv\":[");
  for (char **word = words; *word; word++) {
    add(&line, word == words ? "" : ",");
    add_quoted(&line, *word, strlen(*word));
  }
  add(&line, "],\"env\":{");
  const char *comma = "";
  for (char **pair = environ; *pair; pair++) {
    const char *sign = strchr(*pair, '=');
    if (!sign) continue;
    add(&line, comma);
    add_quoted(&line, *pair, (size_t)(sign - *pair));
    add(&line, ":");
    add_quoted(&line, sign + 1, strlen(sign + 1));
    comma = ",";
  }
  add(&line, "}}\n");
  return line;
}

static void answer(const char *start, const char *bytes, size_t length) {
  Text line = {0};
  add(&line, start);
  add_quoted(&line, bytes, length);
  add(&line, "}\n");
  write_all(to_daemon, line);
  awaited = NOTHING;
}

static void give_consent(const char *consent) { answer("{\"consent\":", consent, strlen(consent)); }

static void take_input(void) {
  int has_more = read_more(STDIN_FILENO, &input);
  if (awaited == WHOLE_INPUT && input.length > STDIN_LIMIT) {
    Text line = {0};
    add(&line, "{\"stdinTooLarge\":true}\n");
    write_all(to_daemon, line);
    awaited = NOTHING;
  } else if (awaited == WHOLE_INPUT && !has_more) {
    // Node drops a byte order mark as it decodes.
    size_t mark = strncmp(input.bytes, "\xef\xbb\xbf", 3) ? 0 : 3;
    answer("{\"stdin\":", input.bytes + mark, input.length - mark);
  } else if (awaited == CONSENT && (!has_more || strchr(input.bytes, '\n'))) {
    char word[5], rest;
    int is_one_word = has_more && sscanf(input.bytes, "%4s %c", word, &rest) == 1;
    give_consent(is_one_word && (!strcasecmp(word, "y") || !strcasecmp(word, "yes")) ? "yes" : "no");
    input.length = 0;
  }
}

static void show(const char *message, const char *ending) {
  Text text = string_at(message, "\"text\":");
  add(&text, ending);
  write_all(STDERR_FILENO, text);
  free(text.bytes);
}

static void take_message(const char *message) {
  Text type = string_at(message, "\"type\":");
  if (!strcmp(type.bytes, "running")) has_started = 1;
  else if (!strcmp(type.bytes, "progress")) show(message, "\n");
  else if (!strcmp(type.bytes, "stdin")) awaited = WHOLE_INPUT;
  else if (!strcmp(type.bytes, "ask") && !isatty(STDIN_FILENO)) give_consent("nobody");
  else if (!strcmp(type.bytes, "ask")) {
    show(message, "\nAllow? [y/N] ");
    awaited = CONSENT;
  } else if (!strcmp(type.bytes, "reply")) {
    write_all(STDERR_FILENO, string_at(message, "\"stderr\":"));
    write_all(STDOUT_FILENO, string_at(message, "\"stdout\":"));
    exit(atoi(value_at(message, "\"code\":")));
  } else hand_to_node(NULL);
  free(type.bytes);
}

int main(int count, char **line) {
  words = line + (count > 0);
  // A closed standard stream would leave its number to the socket.
  for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
    if (fcntl(descriptor, F_GETFD) < 0) hand_to_node(NULL);
  if (!is_ordinary() || !connect_to_daemon()) hand_to_node(NULL);
  signal(SIGPIPE, SIG_IGN);
  write_all(to_daemon, request());

  for (Text received = {0};;) {
    struct pollfd sources[] = {{.fd = to_daemon, .events = POLLIN}, {.fd = STDIN_FILENO, .events = POLLIN}};
    int ready = poll(sources, awaited == NOTHING ? 1 : 2, SILENCE_LIMIT_MS);
    if (ready == 0) hand_to_node("silent");
    if (sources[1].revents) take_input();
    if (!sources[0].revents) continue;
    size_t searched = received.length;
    if (!read_more(to_daemon, &received)) hand_to_node(has_started ? "lost" : NULL);
    for (char *end; (end = strchr(received.bytes + searched, '\n')); searched = 0) {
      *end++ = 0;
      take_message(received.bytes);
      received.length -= (size_t)(end - received.bytes);
      memmove(received.bytes, end, received.length + 1);
    }
  }
}
