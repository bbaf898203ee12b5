/* Takes names apart as libiberty and compilers spell them. Other text passes through unchanged. */
#include "psprocess/symbols/function_name.h"

#include <ctype.h>
#include <string.h>

#include "psprof/text.h"

#define CLONE_OPENING " [clone "

/* The body of an OpenMP region, "._omp_fn.0", is no copy: it is code of its own in every build. */
static bool is_clone_suffix(const char *dot)
{
        static const char *const words[] = {".cold", ".constprop", ".isra",   ".part",
                                            ".llvm", ".lto_priv",  ".__uniq", ".specialized"};

        for (size_t i = 0; i < ARRAY_COUNT(words); i++) {
                if (!text_starts_with(dot, words[i]))
                        continue;

                const char *end = dot + strlen(words[i]);

                return *end == '.' ? isdigit((unsigned char)end[1]) : i == 0 && strchr("]", *end);
        }
        return false;
}

const char *function_source_name(struct names *names, const char *name)
{
        const char *end = strchr(name, '.');
        size_t opening = strlen(CLONE_OPENING);

        while (end && !is_clone_suffix(end))
                end = strchr(end + 1, '.');
        if (!end || end == name || strstr(name, "+0x"))
                return names_intern(names, name);
        if ((size_t)(end - name) > opening && text_starts_with(end - opening, CLONE_OPENING))
                end -= opening;
        return names_intern_bytes(names, name, (size_t)(end - name));
}

/* What follows the bracket that matches the one at start. Inside round ones, < is an operator. */
static const char *after_group(const char *start)
{
        size_t round = 0;
        size_t others = 0;

        for (const char *at = start; *at; at++) {
                if (*at == '(')
                        round++;
                else if (round)
                        round -= *at == ')';
                else if (strchr("<[{", *at))
                        others++;
                else if (strchr(">]}", *at))
                        others--;
                if (!round && !others)
                        return at + 1;
        }
        return start + strlen(start);
}

static const char *after_word(const char *start)
{
        const char *end = start;

        while (isalnum((unsigned char)*end) || *end == '_' || (unsigned char)*end >= 0x80)
                end++;
        if (end - start != sizeof("operator") - 1 || !text_starts_with(start, "operator"))
                return end;
        if (text_starts_with(end, "()"))
                return end + 2;
        if (*end == '<')
                return end + strspn(end, "<=>");
        return end + strcspn(end, "(<");
}

/* Passes a word's ABI tag, template arguments, and parameters with their qualifiers. */
static const char *after_arguments(const char *at)
{
        while (text_starts_with(at, "[abi:"))
                at = after_group(at);
        if (at[0] == ' ' && at[1] == '<' && at[-1] == '<')
                at++;
        if (*at == '<')
                at = after_group(at);
        if (*at != '(')
                return at;
        at = after_group(at);
        return strstr(at, "::") ?: at + strlen(at);
}

const char *function_short_name(struct names *names, const char *name)
{
        /* Only a template's name states its result. */
        bool has_result = strstr(name, ">(");
        AUTO_VEC text_buffer kept = {0};

        for (const char *at = name; *at;) {
                const char *end = after_word(at);
                bool is_word = end > at;

                if (!is_word)
                        end = strchr("(<[{", *at) ? after_group(at) : at + 1;
                text_append(&kept, at, (size_t)(end - at));
                if (*at == ' ' && has_result)
                        kept.count = 0;
                at = is_word ? after_arguments(end) : end;
        }
        return names_intern(names, kept.count ? text_string(&kept) : name);
}
