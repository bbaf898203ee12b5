/* Takes names apart as libiberty and compilers spell them. Other text passes through unchanged. */
#include "psprocess/symbols/function_name.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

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
        if (text_starts_with(end, "<=>") || text_starts_with(end, "<<="))
                return end + 3;
        if (text_starts_with(end, "<="))
                return end + 2;
        if (*end == '<')
                return end + 1 + (end[1] == '<');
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

/* A result that points to an array or a function is spelt around the name, which is then in round
 * brackets: "int (&f<int>(int)) [3]" and "void (*f<int>(int))(double)". */
static bool is_declarator(const char *start, const char *end)
{
        return *start == '(' && (*end == '(' || text_starts_with(end, " [")) &&
               memmem(start, (size_t)(end - start), ">(", 2);
}

const char *function_short_name(struct names *names, const char *name)
{
        /* Only a template's name states its result, which ends with one of these. */
        const char *result_ends = strstr(name, ">(") ? " " : "";
        AUTO_VEC text_buffer kept = {0};

        for (const char *at = name; *at;) {
                const char *end = after_word(at);
                bool is_word = end > at;

                if (!is_word)
                        end = strchr("(<[{", *at) ? after_group(at) : at + 1;
                if (is_declarator(at, end)) {
                        at = names_intern_bytes(names, at + 1, (size_t)(end - at - 2));
                        result_ends = " *&";
                        kept.count = 0;
                        continue;
                }
                text_append(&kept, at, (size_t)(end - at));
                if (strchr(result_ends, *at))
                        kept.count = 0;
                at = is_word ? after_arguments(end) : end;
        }
        return names_intern(names, kept.count ? text_string(&kept) : name);
}

const char *function_mpi_name(struct names *names, const char *name)
{
        const char *start = name + (*name && strchr("Ppo", *name));
        const char *suffix = strstr(name, "_f08");

        if (strncasecmp(start, "mpi_", 4) != 0 || !start[4] ||
            (*name == 'o' && !text_ends_with(name, "_f")))
                return name;

        AUTO_FREE char *word = alloc_string(start + 4);
        size_t size = suffix > start + 4 ? (size_t)(suffix - start - 4)
                                         : strlen(word) - (*name == 'o' && word[1] ? 2 : 0);

        while (size > 1 && word[size - 1] == '_')
                size--;
        for (size_t i = 0; i < size; i++)
                word[i] = (char)(i ? tolower : toupper)((unsigned char)word[i]);
        return names_printf(names, "MPI_%.*s", (int)size, word);
}

/* glibc's inner names: "__GI___libc_malloc", "__memcmp_avx2_movbe" and "__ieee754_pow_fma". */
static const char *generic_name(struct names *names, const char *name)
{
        static const char *const prefixes[] = {"GI_", "libc_", "ieee754_"};
        static const char *const variants[] = {"_sse",    "_ssse3",   "_avx",     "_evex",
                                               "_erms",   "_fma",     "_generic", "_sve",
                                               "_simd",   "_asimd",   "_a64fx",   "_thunderx",
                                               "_falkor", "_kunpeng", "_emag",    "_mops"};
        const char *end = name + strlen(name);

        if (!text_starts_with(name, "__") || strstr(name, "::"))
                return name;
        name += strspn(name, "_");
        for (size_t i = 0; i < ARRAY_COUNT(prefixes); i++) {
                if (text_starts_with(name, prefixes[i]))
                        name += strlen(prefixes[i]);
                name += strspn(name, "_");
        }
        for (size_t i = 0; i < ARRAY_COUNT(variants); i++) {
                const char *variant = strstr(name, variants[i]);

                end = variant && variant < end ? variant : end;
        }
        return names_intern_bytes(names, name, (size_t)(end - name));
}

/* Rust's "<crab::Shape as crab::Area>::area" becomes "crab::Shape::area". */
static const char *without_trait(struct names *names, const char *name)
{
        const char *rest = after_group(name);
        const char *as = strstr(name, " as ");

        if (*name != '<' || !text_starts_with(rest, "::"))
                return name;
        return names_printf(names, "%.*s%s", (int)((as && as < rest ? as : rest - 1) - name - 1),
                            name + 1, rest);
}

const char *function_typed_name(struct names *names, const char *name)
{
        if (strstr(name, "+0x"))
                return names_intern(names, name);

        const char *typed = names_intern_bytes(names, name, strcspn(name, "@"));

        typed = function_short_name(names, without_trait(names, typed));
        typed = names_intern_bytes(names, typed, strcspn(typed, "."));
        typed = generic_name(names, function_mpi_name(names, typed));

        size_t size = strlen(typed);

        while (size && typed[size - 1] == '_')
                size--;
        return size ? names_intern_bytes(names, typed, size) : names_intern(names, name);
}

const char *function_jit_name(struct names *names, const char *name)
{
        const char *mark = after_word(name);

        if (text_starts_with(name, "py::"))
                return names_intern_bytes(names, name + 4, strcspn(name + 4, ":"));
        if (mark[0] == ':' && mark[1] != ':') {
                mark += 1 + strspn(mark + 1, "*~^+-");
                return names_intern_bytes(names, mark, strcspn(mark, " "));
        }

        const char *end = name + strcspn(name, "(");
        const char *space = memrchr(name, ' ', (size_t)(end - name));

        name = space ? space + 1 : name;
        return names_intern_bytes(names, name, (size_t)(end - name));
}
