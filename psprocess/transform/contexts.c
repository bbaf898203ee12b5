/* A stack's context follows from its parent's and its last frame.
 *
 * The first frame that a rule claims, on the way in from the program's own code, is the call. It
 * keeps all that it calls, since a run-time uses libraries that no rule could list. Own code begins
 * again where the OpenMP run-time calls anything unclaimed, or another run-time calls back into the
 * executable or into the module that it was called from. */
#include "psprocess/transform/contexts.h"

#include "psprocess/symbols/function_name.h"
#include "psprof/text.h"

#define FUNCTION_RULES (RULE_BIT(RULE_FUNCTION) | RULE_BIT(RULE_FORK))

/* What the rules say of one function, or of one name in a call. */
struct code_class {
        const char *name; /* NULL until it has been classified */
        uint8_t section;  /* by its name */
        uint8_t waits_for;
        bool is_fork;
        bool is_body;
        bool is_stub; /* of the PLT: a part of the call, and no function of the program's */
};

struct classifier {
        struct profile *profile;
        const struct activity_rules *rules;
        VEC(uint8_t) module_sections;
        VEC(struct code_class) functions;
        VEC(struct code_class) callees; /* by location */
        bool has_shared_libc;
};

/* Without what tells a function's stub, copies, versions and overloads apart. */
static const char *plain_name(struct names *names, const char *name)
{
        if (strchr(name, '@'))
                name = names_intern_bytes(names, name, strcspn(name, "@"));
        if (strchr(name, '.'))
                name = function_source_name(names, name);
        return strchr(name, '(') ? function_short_name(names, name) : name;
}

static struct code_class classify_name(const struct classifier *classifier, const char *name,
                                       bool may_be_libc)
{
        const struct activity_rules *rules = classifier->rules;
        const char *plain = plain_name(&classifier->profile->names, name);
        const char *bare = plain + strspn(plain, "_");

        if (text_starts_with(bare, "GI_"))
                bare += 2 + strspn(bare + 2, "_");

        /* A region's body is named after the function that holds it, and is none of its kind. */
        bool is_body = activity_rules_find(rules, RULE_BIT(RULE_BODY), name);
        const struct activity_rule *rule = activity_rules_find(
                rules, is_body ? 0 : FUNCTION_RULES | (may_be_libc ? RULE_BIT(RULE_LIBC) : 0),
                bare);

        /* The rules know no underscores, and only _start is the system's. */
        if (strcmp(plain, "start") == 0 && rule && rule->section == SECTION_SYSTEM)
                rule = NULL;
        return (struct code_class){plain,
                                   rule ? rule->section : SECTION_NONE,
                                   may_be_libc || rule ? activity_rules_waits(rules, bare) : 0,
                                   rule && rule->kind == RULE_FORK,
                                   is_body,
                                   text_ends_with(name, "@plt")};
}

static const struct code_class *class_of_function(struct classifier *classifier, uint32_t index)
{
        const struct function *function = &classifier->profile->functions.items[index];
        struct code_class *class = &classifier->functions.items[index];

        if (!class->name) {
                unsigned section = function->module == NO_INDEX
                                           ? SECTION_NONE
                                           : classifier->module_sections.items[function->module];
                /* A static executable holds libc, without its debug information. */
                bool may_be_static =
                        section == SECTION_NONE && !classifier->has_shared_libc && !function->file;

                *class = classify_name(classifier, function->name,
                                       section == SECTION_SYSTEM || may_be_static);
        }
        return class;
}

/* Of the call that leads from own code to the stack's last frame, or NULL. */
static const struct code_class *class_of_callee(struct classifier *classifier, uint32_t stack,
                                                unsigned module_section)
{
        const struct profile *profile = classifier->profile;
        uint32_t parent = profile->stacks.items[stack].parent;

        if (parent == NO_INDEX || profile->contexts.items[parent].owner != parent ||
            !stack_location(profile, parent)->callee)
                return NULL;

        struct code_class *class =
                &classifier->callees.items[profile->stacks.items[parent].location];

        if (!class->name)
                *class = classify_name(classifier, stack_location(profile, parent)->callee, true);
        /* The program's own library may export a name of libc's, or have ended with a tail call. */
        return class->section < SECTION_SYSTEM || module_section < SECTION_SYSTEM ? class : NULL;
}

static void enter_call(struct classifier *classifier, struct stack_context *context,
                       const struct code_class *class, unsigned section)
{
        struct names *names = &classifier->profile->names;
        bool is_mpi = section == ACTIVITY_MPI || section == ACTIVITY_MPI_STARTUP ||
                      section == ACTIVITY_IO;

        context->call = is_mpi ? function_mpi_name(names, class->name) : class->name;
        context->activity = (uint8_t)section;
        context->is_final = class->section == section && section != ACTIVITY_OPENMP;
}

static void enter_own_code(struct stack_context *context, uint32_t stack)
{
        if (context->activity == ACTIVITY_OPENMP) {
                context->is_body = true;
                if (context->region == NO_INDEX)
                        context->region = context->owner == NO_INDEX ? stack : context->owner;
        }
        context->owner = stack;
        context->call = NULL;
        context->activity = ACTIVITY_COMPUTE;
        context->is_final = false;
}

static void leave_own_code(struct classifier *classifier, struct stack_context *context,
                           uint32_t stack, const struct code_class *class, unsigned module_section)
{
        const struct profile *profile = classifier->profile;
        const struct code_class *callee = class_of_callee(classifier, stack, module_section);

        if (callee && (callee->section < SECTION_SYSTEM || class->section == SECTION_NONE))
                class = callee;

        unsigned section = class->section == SECTION_NONE ? module_section : class->section;

        if (section == SECTION_SYSTEM)
                return;
        enter_call(classifier, context, class, section);
        context->is_foreign = context->owner == NO_INDEX
                                      ? module_section != SECTION_NONE
                                      : stack_location(profile, context->owner)->module !=
                                                stack_location(profile, stack)->module;
        context->is_worker |= section == ACTIVITY_OPENMP && context->owner == NO_INDEX;
        if (class->is_fork && context->region == NO_INDEX)
                context->region = context->owner;
}

/* Whether a function that a run-time calls tells the activity better than the call did. */
static bool refines(const struct stack_context *context, const struct code_class *class)
{
        if (context->activity == ACTIVITY_MPI)
                return class->section == ACTIVITY_MPI_STARTUP;
        if (context->is_final)
                return false;
        /* A region's body that ends with a tail call leaves its callee under the run-time. */
        if (context->activity == ACTIVITY_OPENMP)
                return class->section != ACTIVITY_OPENMP && class->section != ACTIVITY_LOCKS &&
                       class->section != ACTIVITY_ALLOCATION;
        return context->activity == ACTIVITY_COMPUTE;
}

static bool is_called_back(const struct profile *profile, const struct stack_context *context,
                           uint32_t module)
{
        if (context->activity == ACTIVITY_OPENMP)
                return !context->is_final;
        return context->is_foreign && (profile->modules.items[module].is_executable ||
                                       (context->owner != NO_INDEX &&
                                        stack_location(profile, context->owner)->module == module));
}

static void add_frame(struct classifier *classifier, struct stack_context *context, uint32_t stack)
{
        const struct profile *profile = classifier->profile;
        uint32_t module = stack_location(profile, stack)->module;
        unsigned module_section = classifier->module_sections.items[module];
        const struct code_class *class =
                class_of_function(classifier, stack_function(profile, stack));

        context->in_kernel = module_section == ACTIVITY_KERNEL;
        if (context->in_kernel)
                return;
        context->waits_for = class->waits_for;
        /* A stripped executable's _start would pass for own code. */
        if (class->section == SECTION_SYSTEM)
                context->owner = NO_INDEX;
        if (class->is_stub && module_section == SECTION_NONE && context->owner != NO_INDEX)
                module_section = SECTION_SYSTEM;
        if (module_section == SECTION_NONE && class->section == SECTION_NONE) {
                if (!context->call || is_called_back(profile, context, module))
                        enter_own_code(context, stack);
                context->is_body |= class->is_body && !context->is_whole;
        } else if (!context->call) {
                leave_own_code(classifier, context, stack, class, module_section);
        } else if (context->activity == ACTIVITY_OPENMP &&
                   class->waits_for & (1U << ACTIVITY_OPENMP)) {
                context->is_final = true;
        } else if (class->section < SECTION_SYSTEM && refines(context, class)) {
                enter_call(classifier, context, class, class->section);
        } else if (context->activity == ACTIVITY_OPENMP && !context->is_final &&
                   class->section == SECTION_NONE && module_section < SECTION_SYSTEM &&
                   module_section != ACTIVITY_OPENMP) {
                enter_call(classifier, context, class, module_section);
        }
}

static void classify_modules(struct classifier *classifier)
{
        vec_each(module, &classifier->profile->modules) {
                const struct activity_rule *rule = activity_rules_find(
                        classifier->rules, RULE_BIT(RULE_MODULE), text_base_name(module->path));
                bool is_kernel =
                        module->kind == MODULE_KERNEL || module->kind == MODULE_HIDDEN_KERNEL;

                *vec_push(&classifier->module_sections) = is_kernel ? ACTIVITY_KERNEL
                                                          : rule    ? rule->section
                                                                    : SECTION_NONE;
                classifier->has_shared_libc |=
                        rule && rule->section == SECTION_SYSTEM && module->kind != MODULE_VDSO;
        }
}

/* A stripped executable's _start passes for own code, until the node below it shows otherwise. */
static void find_entry(struct profile *profile, struct stack_context *context, uint32_t stack)
{
        uint32_t parent = profile->stacks.items[stack].parent;
        const struct stack_context *above =
                parent == NO_INDEX ? NULL : &profile->contexts.items[parent];
        bool is_system = context->owner == NO_INDEX && !context->call && !context->in_kernel;

        context->is_prologue = !context->cut && (!above || (above->is_prologue && is_system));
        context->is_entry = above && above->is_prologue && above->owner == NO_INDEX &&
                            !above->call && !above->in_kernel && !is_system && !context->in_kernel;
        for (; context->is_entry && context->owner == stack && parent != NO_INDEX;
             parent = profile->stacks.items[parent].parent)
                profile->functions.items[stack_function(profile, parent)].starts_threads = true;
}

void contexts_extend(struct profile *profile, const struct activity_rules *rules)
{
        struct classifier classifier = {profile, rules};

        classify_modules(&classifier);
        vec_extend(&classifier.functions, profile->functions.count);
        vec_extend(&classifier.callees, profile->has_stacks ? profile->locations.count : 0);
        for (uint32_t stack = (uint32_t)profile->contexts.count; stack < profile->stacks.count;
             stack++) {
                uint32_t parent = profile->stacks.items[stack].parent;
                struct stack_context context = {NO_INDEX, NO_INDEX};

                if (parent != NO_INDEX) {
                        context = profile->contexts.items[parent];
                        context.is_body = false;
                        context.is_whole |= profile->stacks.items[parent].parent == NO_INDEX &&
                                            !context.cut && !context.in_kernel;
                }
                if (stack_location(profile, stack)->cut)
                        context.cut = (uint8_t)stack_location(profile, stack)->cut;
                else
                        add_frame(&classifier, &context, stack);
                find_entry(profile, &context, stack);
                *vec_push(&profile->contexts) = context;
        }
        vec_deinit(&classifier.module_sections);
        vec_deinit(&classifier.functions);
        vec_deinit(&classifier.callees);
}
