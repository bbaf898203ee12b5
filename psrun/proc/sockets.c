/* A name leaves out the port that the kernel picked, so that like connections share it. */
#include "psrun/proc/sockets.h"

#include <arpa/inet.h>
#include <inttypes.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/xattr.h>

#include "psprof/clock.h"
#include "psrun/proc/tasks.h"

#define NAMES_MAX 4096
/* Reading the tables takes at most this part of the time, after a first allowance. */
#define SEARCH_SHARE_DIVISOR 50
#define SEARCH_ALLOWANCE_NS (100 * NS_PER_MS)
/* __SO_ACCEPTCON, in the flags of the table unix. */
#define LOCAL_LISTENS 0x10000

struct socket_name {
        uint64_t inode;
        char text[160];
};

struct endpoint {
        char hex[33];
        unsigned port;
};

void socket_names_deinit(struct socket_names *names)
{
        table_deinit(&names->by_inode);
}

/* The kernel prints an address as 32-bit words in the machine's byte order. */
static void append_endpoint(text_buffer *name, const struct endpoint *end, bool with_port)
{
        struct in6_addr address = {0};
        char text[INET6_ADDRSTRLEN];
        uint32_t *words = address.s6_addr32;
        bool is_long = sscanf(end->hex, "%8" SCNx32 "%8" SCNx32 "%8" SCNx32 "%8" SCNx32, &words[0],
                              &words[1], &words[2], &words[3]) == 4;
        bool is_mapped = is_long && IN6_IS_ADDR_V4MAPPED(&address);

        is_long &= !is_mapped;
        inet_ntop(is_long ? AF_INET6 : AF_INET, &words[is_mapped ? 3 : 0], text, sizeof(text));
        text_printf(name, is_long && with_port ? "[%s]" : "%s", text);
        if (with_port)
                text_printf(name, ":%u", end->port);
}

/* Listening sockets come first in the table. */
bool socket_find_internet(char *table, uint64_t inode, text_buffer *name)
{
        GUARD(table_deinit) struct table listening = table_of_keys(unsigned);

        for (char *line; (line = strsep(&table, "\n"));) {
                struct endpoint local, peer;
                unsigned state;
                uint64_t found;

                if (sscanf(line,
                           " %*s %32[0-9A-F]:%4x %32[0-9A-F]:%4x %2x %*s %*s %*s %*s %*s %" SCNu64,
                           local.hex, &local.port, peer.hex, &peer.port, &state, &found) != 6)
                        continue;
                if (state == TCP_LISTEN)
                        table_insert(&listening, &local.port, NULL);
                if (found != inode)
                        continue;

                bool was_accepted = peer.port && table_find(&listening, &local.port);

                text_printf(name, was_accepted          ? " from "
                                  : peer.port           ? " to "
                                  : state == TCP_LISTEN ? " listening on "
                                                        : " on ");
                append_endpoint(name, peer.port ? &peer : &local, !was_accepted);
                if (was_accepted)
                        text_printf(name, " to port %u", local.port);
                return true;
        }
        return false;
}

bool socket_find_local(char *table, uint64_t inode, text_buffer *name)
{
        for (char *line; (line = strsep(&table, "\n"));) {
                unsigned flags;
                uint64_t found;
                int end = 0;

                if (sscanf(line, "%*s %*s %*s %8x %*s %*s %" SCNu64 "%n", &flags, &found, &end) !=
                            2 ||
                    found != inode || !line[end])
                        continue;
                text_printf(name, " %s %s", flags & LOCAL_LISTENS ? "listening on" : "at",
                            line + end + 1);
                return true;
        }
        return false;
}

static bool search(struct socket_names *names, int32_t pid, const char *file, uint64_t inode,
                   text_buffer *name)
{
        AUTO_VEC text_buffer table = {0};
        uint64_t cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
        bool found = proc_read_file(pid, file, &table, ERROR_IGNORED) &&
                     (strcmp(file, "net/unix") == 0 ? socket_find_local : socket_find_internet)(
                             table.items, inode, name);
        uint64_t cost_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;

        names->cost_ns += cost_ns;
        if (names->cost_ns > SEARCH_ALLOWANCE_NS)
                names->next_search_ns = clock_now_ns() + cost_ns * SEARCH_SHARE_DIVISOR;
        return found;
}

void socket_describe(struct socket_names *names, int32_t pid, const char *link, uint64_t inode,
                     text_buffer *name)
{
        static const struct {
                const char *protocol, *word, *file;
        } tables[] = {{"TCP", "TCP", "net/tcp"},    {"TCPv6", "TCP", "net/tcp6"},
                      {"UDP", "UDP", "net/udp"},    {"UDPv6", "UDP", "net/udp6"},
                      {"UNIX", "Unix", "net/unix"}, {"UNIX-STREAM", "Unix", "net/unix"}};
        const struct socket_name *known = table_find(&names->by_inode, &inode);
        const char *file = NULL, *word = NULL;
        char protocol[32] = "";
        size_t start = name->count;

        if (known)
                return text_printf(name, "%s", known->text);
        getxattr(link, "system.sockprotoname", protocol, sizeof(protocol) - 1);
        for (size_t i = 0; i < ARRAY_COUNT(tables); i++)
                if (strcmp(protocol, tables[i].protocol) == 0) {
                        file = tables[i].file;
                        word = tables[i].word;
                }
        text_printf(name, "%s%ssocket", word ?: protocol, *protocol ? " " : "");
        if (file && clock_now_ns() < names->next_search_ns)
                return text_printf(name, " (not looked up)");
        if (!file || !search(names, pid, file, inode, name))
                text_printf(name, ":[%" PRIu64 "]", inode);
        if (names->by_inode.count == 0 || names->by_inode.count == NAMES_MAX) {
                table_deinit(&names->by_inode);
                names->by_inode = table_empty(sizeof(inode), sizeof(struct socket_name));
        }

        struct socket_name *added = table_insert(&names->by_inode, &inode, NULL);

        snprintf(added->text, sizeof(added->text), "%s", text_string(name) + start);
}
