/* Locks' variables, from the data symbols: one job for each module that has any. */
#include "psprocess/symbols/locks.h"

#include <fnmatch.h>
#include <inttypes.h>

#include "psprocess/symbols/demangle.h"
#include "psprocess/symbols/members.h"
#include "psprocess/symbols/module_files.h"
#include "psprocess/symbols/symbol_list.h"
#include "psprocess/symbols/workers.h"

/* GCC's name for the lock of a named critical section, before that name. */
#define CRITICAL_PREFIX ".gomp_critical_user_"
#define AGENT_PATHS "*/psprof/agent*.so"

typedef VEC(struct label_value *) lock_vec;

struct lock_naming {
        const struct module *module;
        const struct symbol_options *options;
        lock_vec locks;
};

static uint64_t address_of(const struct label_value *lock)
{
        return strtoull(lock->text, NULL, 16);
}

/* The smallest that holds the address; of aliases, the one with the plainest name. */
static const struct symbol *find_symbol(const symbol_vec *symbols, uint64_t address)
{
        const struct symbol *found = NULL;

        vec_each(symbol, symbols)
                if (!symbol->is_code && address - symbol->start < symbol->size &&
                    (!found || (COMPARE(symbol->size, found->size)
                                ?: COMPARE(strlen(symbol->name), strlen(found->name))
                                ?: strcmp(symbol->name, found->name)) < 0))
                        found = symbol;
        return found;
}

static const char *name_variable(struct names *names, const struct variable_types *types,
                                 const struct symbol *symbol, uint64_t address)
{
        const char *plain = names_intern_bytes(names, symbol->name, strcspn(symbol->name, "@"));
        AUTO_VEC text_buffer name = {0};

        if (text_starts_with(plain, CRITICAL_PREFIX))
                return names_printf(names, "critical(%s)", plain + strlen(CRITICAL_PREFIX));
        text_printf(&name, "%s", demangle_symbol(names, plain));

        uint64_t rest =
                variable_types_append_member(types, symbol->start, address - symbol->start, &name);

        if (rest)
                text_printf(&name, "+0x%" PRIx64, rest);
        return names_intern(names, text_string(&name));
}

static void name_in_module(const void *input, struct worker_message *answer)
{
        const struct lock_naming *naming = input;
        GUARD(module_files_close) struct module_files files = {0};
        GUARD(dwarf_file_close) struct dwarf_file dwarf = {0};
        GUARD(variable_types_deinit) struct variable_types types;
        AUTO_VEC symbol_vec symbols = {0};
        const struct symbol *symbol;

        variable_types_init(&types);
        if (!module_files_open(&files, naming->module, naming->options))
                return;
        symbol_list_read(files.binary, &symbols);
        symbol_list_read_dynamic(files.binary, &symbols);
        if (files.debug)
                symbol_list_read(files.debug, &symbols);
        vec_each(lock, &naming->locks)
                if ((symbol = find_symbol(&symbols, address_of(*lock))))
                        variable_types_want(&types, symbol->start);
        if (types.by_address.count && dwarf_file_open(&dwarf, files.debug ?: files.binary))
                variable_types_find(&types, &dwarf);
        vec_each(lock, &naming->locks) {
                symbol = find_symbol(&symbols, address_of(*lock));
                message_put_string(answer, symbol ? name_variable(&files.names, &types, symbol,
                                                                  address_of(*lock))
                                                  : NULL);
        }
}

static const char *place_of(struct profile *profile, const struct label_value *lock)
{
        return names_printf(&profile->names, "%s+%s",
                            text_base_name(profile->modules.items[lock->number - 1].path),
                            lock->text);
}

/* Static variables of different files can share a name. */
static void tell_namesakes_apart(struct profile *profile, const lock_vec *locks)
{
        struct shared_title {
                const char *title;
                const char *place; /* of the first, or NULL once another differs */
        };
        GUARD(table_deinit)
        struct table titles = table_empty(sizeof(char *), sizeof(struct shared_title));

        for (int pass = 0; pass < 2; pass++)
                vec_each(lock, locks) {
                        const char *place = place_of(profile, *lock);
                        bool added;
                        struct shared_title *known = table_insert(&titles, &(*lock)->title, &added);

                        known->place = added || known->place == place ? place : NULL;
                        if (pass == 1 && !known->place)
                                (*lock)->title = names_printf(&profile->names, "%s (%s)",
                                                              (*lock)->title, place);
                }
}

static struct packed_variable *find_variable(struct profile *profile,
                                             const struct label_value *lock)
{
        return table_find(&profile->packed.variables.table,
                          &(struct packed_variable){(uint64_t)lock->number - 1, lock->text});
}

static bool is_agent(const struct module *module)
{
        return fnmatch(AGENT_PATHS, module->path, 0) == 0;
}

void locks_name(struct profile *profile, const struct symbol_options *options)
{
        AUTO_FREE struct lock_naming *all = alloc_zeroed(profile->modules.count, sizeof(*all));
        GUARD(jobs_deinit) job_vec jobs = {0};
        AUTO_VEC lock_vec variables = {0};

        for (enum label label = LABEL_LOCK; label <= LABEL_HELD_LOCK; label++)
                vec_each(lock, &profile->labels[label]) {
                        if (text_starts_with(lock->text, "0x"))
                                lock->title =
                                        names_printf(&profile->names, "lock at %s", lock->text);
                        if (!lock->number ||
                            profile->modules.items[lock->number - 1].kind != MODULE_FILE)
                                continue;
                        if (is_agent(&profile->modules.items[lock->number - 1])) {
                                lock->title = names_intern(&profile->names, AGENTS_LOCK);
                                continue;
                        }
                        *vec_push(&variables) = lock;
                        if (find_variable(profile, lock))
                                continue;

                        struct lock_naming *naming = &all[lock->number - 1];

                        if (!naming->module)
                                *vec_push(&jobs) = (struct worker_job){name_in_module, naming};
                        naming->module = &profile->modules.items[lock->number - 1];
                        naming->options = options;
                        *vec_push(&naming->locks) = lock;
                }

        bool ran = jobs.count && workers_run(&jobs, WORKER_PATIENCE_MS, ERROR_IGNORED);

        /* A worker that could not open the binary gives no answer. */
        vec_each(job, &jobs)
                vec_each(lock, &((const struct lock_naming *)job->input)->locks)
                        if (ran && !job->failure && job->answer.bytes.count)
                                table_intern(&profile->packed.variables.table,
                                             &(struct packed_variable){
                                                     (uint64_t)(*lock)->number - 1, (*lock)->text,
                                                     message_take_string(&job->answer,
                                                                         &profile->names)});
        vec_each(lock, &variables) {
                const struct packed_variable *variable = find_variable(profile, *lock);

                (*lock)->title =
                        variable && variable->name ? variable->name : place_of(profile, *lock);
        }
        tell_namesakes_apart(profile, &variables);
        for (size_t i = 0; i < profile->modules.count; i++)
                vec_deinit(&all[i].locks);
}
