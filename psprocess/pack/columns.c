/* A pack's tables and their columns. The names are part of the format, and so are the values of the
 * enumerations here. A reader skips the names that it does not know. */
#include "psprocess/pack/columns.h"

#include "psprocess/symbols/symbol_error.h"
#include "psprof/version.h"

_Static_assert(SYMBOLS_GO_TABLE_ONLY == 18 && ACTIVITY_HELPER == 10 && USE_UNKNOWN == 6 &&
                       UNKNOWN_OUTSIDE == 8 && CUT_UNREADABLE == 6 && MODULE_OUTSIDE == 7 &&
                       FLOW_RETURN == 5 && THREAD_KIND_MAX == 127,
               "packs hold these numbers, so new values go after them");

#define EPOCH_MAX UINT64_C(1000000000000000)

/* Of a member of ROW. */
#define CELL(member) offsetof(ROW, member), sizeof(((ROW *)NULL)->member)
/* clang-format off */
#define NUMBER(name, member, limit) {name, CELL(member), COLUMN_NUMBER, limit}
#define COUNT(name, member) NUMBER(name, member, UINT64_MAX)
#define FLAG(name, member) NUMBER(name, member, 1)
#define RANK(name, member) {name, CELL(member), COLUMN_NUMBER, INT32_MAX, 1}
#define EPOCH(name, member) {name, CELL(member), COLUMN_NUMBER, 2 * EPOCH_MAX, EPOCH_MAX}
#define EIGHT_BYTES(name, member) {name, offsetof(ROW, member), 8, COLUMN_NUMBER, UINT64_MAX}
#define REAL(name, member) {name, CELL(member), COLUMN_REAL}
#define MAYBE_REAL(name, member) {name, CELL(member), COLUMN_REAL, .bias = 1}
#define TEXT(name, member) {name, CELL(member), COLUMN_TEXT}
#define MAYBE_TEXT(name, member) {name, CELL(member), COLUMN_TEXT, .bias = 1}
#define INDEX(name, member, table) {name, CELL(member), COLUMN_INDEX, offsetof(struct pack, table)}
#define MAYBE_INDEX(name, member, table) \
        {name, CELL(member), COLUMN_INDEX, offsetof(struct pack, table), 1}
#define ROWS(name, columns) \
        {#name, offsetof(struct pack, name), vec_item_size(&((struct pack *)NULL)->name), columns}
/* clang-format on */

#define ROW struct pack_header
static const struct pack_column header[] = {
        NUMBER("flags", flags, PACK_FLAGS_ALL),
        FLAG("counting", is_counting),
        {0},
};
#undef ROW

#define ROW struct packed_part
static const struct pack_column parts[] = {
        COUNT("list", list),
        NUMBER("files", list_files, INT32_MAX),
        COUNT("first", first_file),
        COUNT("end", end_file),
        COUNT("number", number),
        COUNT("parts", part_count),
        {0},
};
#undef ROW

#define ROW struct skipped_file
static const struct pack_column skipped[] = {
        TEXT("file", file),
        TEXT("cause", cause),
        {0},
};
#undef ROW

#define ROW struct run
static const struct pack_column runs[] = {
        MAYBE_TEXT("job", job),
        NUMBER("ranks", rank_count, INT32_MAX),
        MAYBE_TEXT("sampledranks", sampled_ranks),
        {0},
};
#undef ROW

#define ROW struct sampled_event
static const struct pack_column events[] = {
        TEXT("name", name),
        MAYBE_TEXT("description", description),
        MAYBE_TEXT("domain", domain),
        FLAG("preset", preset),
        FLAG("derived", derived),
        NUMBER("unit", unit, UNIT_BYTES),
        NUMBER("skid", skid, SKID_NONE),
        {0},
};
#undef ROW

#define ROW struct module
static const struct pack_column modules[] = {
        TEXT("path", path),
        MAYBE_TEXT("buildid", build_id),
        NUMBER("kind", kind, MODULE_OUTSIDE),
        COUNT("bytes", size_bytes),
        COUNT("modified", modified_ns),
        FLAG("executable", is_executable),
        FLAG("mapped", is_mapped),
        MAYBE_TEXT("binary", packed_binary),
        {0},
};
#undef ROW

#define ROW struct packed_error
static const struct pack_column errors[] = {
        INDEX("module", module, modules),
        NUMBER("kind", kind, SYMBOLS_STRIPPED - 1),
        TEXT("detail", detail),
        {0},
};
#undef ROW

#define ROW struct function
static const struct pack_column functions[] = {
        TEXT("name", name),
        MAYBE_TEXT("symbol", symbol),
        MAYBE_TEXT("file", file),
        COUNT("line", line),
        NUMBER("start", start, INT64_MAX),
        NUMBER("bytes", size, INT64_MAX),
        MAYBE_TEXT("program", program),
        MAYBE_TEXT("producer", producer),
        MAYBE_TEXT("twins", twins),
        FLAG("assembly", seems_assembly),
        {0},
};
#undef ROW

#define ROW struct frame
static const struct pack_column frames[] = {
        INDEX("function", function, functions),
        MAYBE_TEXT("file", file),
        COUNT("line", line),
        {0},
};
#undef ROW

#define ROW struct location
static const struct pack_column locations[] = {
        COUNT("address", address),
        MAYBE_INDEX("module", module, modules),
        NUMBER("cut", cut, CUT_COUNT - 1),
        MAYBE_TEXT("givenfunction", given_function),
        MAYBE_TEXT("givenfile", given_file),
        COUNT("givenline", given_line),
        NUMBER("givenunknown", given_unknown, UNKNOWN_CAUSE_COUNT - 1),
        COUNT("frame", first_frame),
        COUNT("frames", frame_count),
        NUMBER("unknown", unknown, UNKNOWN_CAUSE_COUNT - 1),
        MAYBE_TEXT("callee", callee),
        {0},
};
#undef ROW

#define ROW struct stack
static const struct pack_column stacks[] = {
        MAYBE_INDEX("parent", parent, stacks),
        INDEX("location", location, locations),
        {0},
};
#undef ROW

#define ROW struct packed_listing
static const struct pack_column listings[] = {
        INDEX("module", module, modules),
        COUNT("start", start),
        NUMBER("set", instruction_set, INSTRUCTIONS_AARCH64),
        COUNT("instruction", first_instruction),
        COUNT("instructions", instruction_count),
        {0},
};
#undef ROW

#define ROW struct instruction
static const struct pack_column instructions[] = {
        NUMBER("address", address, INT64_MAX),
        NUMBER("bytes", size, INSTRUCTION_BYTES_MAX),
        EIGHT_BYTES("code", bytes[0]),
        EIGHT_BYTES("morecode", bytes[8]),
        TEXT("text", text),
        TEXT("shape", shape),
        NUMBER("flow", flow, FLOW_RETURN),
        COUNT("target", target),
        FLAG("memory", accesses_memory),
        FLAG("padding", is_padding),
        MAYBE_TEXT("file", file),
        COUNT("line", line),
        {0},
};
#undef ROW

#define ROW struct packed_source
static const struct pack_column sources[] = {
        INDEX("module", module, modules),
        TEXT("file", file),
        MAYBE_TEXT("problem", problem),
        TEXT("text", text),
        {0},
};
#undef ROW

#define ROW struct packed_variable
static const struct pack_column variables[] = {
        INDEX("module", module, modules),
        TEXT("address", address),
        MAYBE_TEXT("name", name),
        {0},
};
#undef ROW

#define ROW struct pack_labels
static const struct pack_column labels[] = {
        INDEX("run", run, runs),
        NUMBER("kind", kind, THREAD_KIND_MAX),
        MAYBE_TEXT("state", texts[LABEL_STATE]),
        MAYBE_TEXT("syscall", texts[LABEL_SYSTEM_CALL]),
        MAYBE_TEXT("file", texts[LABEL_FILE]),
        MAYBE_TEXT("lock", texts[LABEL_LOCK]),
        COUNT("lockmodule", modules[LABEL_LOCK]),
        MAYBE_TEXT("holding", texts[LABEL_HELD_LOCK]),
        COUNT("holdingmodule", modules[LABEL_HELD_LOCK]),
        MAYBE_TEXT("lifetime", texts[LABEL_LIFETIME]),
        {0},
};
#undef ROW

#define ROW struct pack_document
static const struct pack_column documents[] = {
        TEXT("source", document.source),
        NUMBER("format", document.format_version, PSPROF_FORMAT_VERSION),
        MAYBE_TEXT("collector", document.collector),
        TEXT("date", document.date),
        EPOCH("written", document.written_epoch),
        EPOCH("start", document.start_epoch),
        NUMBER("microseconds", document.start_microseconds, 999999),
        TEXT("host", document.host),
        MAYBE_TEXT("domain", document.domain_name),
        MAYBE_TEXT("user", document.user),
        TEXT("command", document.command),
        TEXT("commandline", document.command_line),
        MAYBE_TEXT("executable", document.executable),
        MAYBE_TEXT("md5", document.md5),
        MAYBE_TEXT("annotation", document.annotation),
        COUNT("pid", document.pid),
        COUNT("thread", document.thread),
        INDEX("run", document.run, runs),
        RANK("rank", document.rank),
        NUMBER("target", document.target, TARGET_REGION),
        NUMBER("ending", document.ending, ENDING_DETACHED),
        NUMBER("status", document.status, UINT8_MAX),
        REAL("wall", document.wall_seconds),
        MAYBE_REAL("usertime", document.user_seconds),
        MAYBE_REAL("systemtime", document.system_seconds),
        INDEX("machine", document.machine, machines),
        FLAG("resources", document.resources.present),
        FLAG("onlymemory", document.resources.only_memory),
        COUNT("residentkb", document.resources.peak_resident_kb),
        COUNT("virtualkb", document.resources.peak_virtual_kb),
        COUNT("minorfaults", document.resources.minor_faults),
        COUNT("majorfaults", document.resources.major_faults),
        REAL("meanload", document.resources.mean_load),
        REAL("peakload", document.resources.peak_load),
        COUNT("reads", document.transfers.reads),
        COUNT("readbytes", document.transfers.read_bytes),
        COUNT("writes", document.transfers.writes),
        COUNT("writtenbytes", document.transfers.written_bytes),
        COUNT("stride", document.timeline.stride),
        FLAG("stacks", document.has_stacks),
        FLAG("pooled", document.is_pooled),
        MAYBE_TEXT("countclass", document.count_class),
        MAYBE_TEXT("countdomain", document.count_domain),
        FLAG("multiplexed", document.multiplexed),
        COUNT("arguments", rows[PART_ARGUMENTS]),
        COUNT("remarks", rows[PART_REMARKS]),
        COUNT("tasks", rows[PART_TASKS]),
        COUNT("samplings", rows[PART_SAMPLINGS]),
        COUNT("counts", rows[PART_COUNTS]),
        COUNT("samples", rows[PART_SAMPLES]),
        COUNT("subtotals", rows[PART_SUBTOTALS]),
        COUNT("moments", rows[PART_MOMENTS]),
        COUNT("spans", rows[PART_SPANS]),
        {0},
};
#undef ROW

static const struct pack_column arguments[] = {
        {"value", 0, sizeof(char *), COLUMN_TEXT},
        {0},
};

#define ROW struct diagnostic
static const struct pack_column remarks[] = {
        TEXT("text", text),
        MAYBE_TEXT("code", code),
        REAL("unsampled", unsampled_seconds),
        MAYBE_TEXT("detail0", arguments[0]),
        MAYBE_TEXT("detail1", arguments[1]),
        MAYBE_TEXT("detail2", arguments[2]),
        MAYBE_TEXT("detail3", arguments[3]),
        MAYBE_TEXT("detail4", arguments[4]),
        MAYBE_TEXT("detail5", arguments[5]),
        MAYBE_TEXT("detail6", arguments[6]),
        MAYBE_TEXT("detail7", arguments[7]),
        {0},
};
#undef ROW

#define ROW struct pack_task
static const struct pack_column tasks[] = {
        COUNT("process", task.pid),
        COUNT("tid", task.tid),
        COUNT("number", task.number),
        MAYBE_TEXT("name", task.name),
        MAYBE_TEXT("program", task.program),
        MAYBE_TEXT("command", task.command_line),
        COUNT("gone", task.gone),
        COUNT("reads", task.transfers.reads),
        COUNT("readbytes", task.transfers.read_bytes),
        COUNT("writes", task.transfers.writes),
        COUNT("writtenbytes", task.transfers.written_bytes),
        NUMBER("kind", kind, THREAD_KIND_MAX),
        {0},
};
#undef ROW

#define ROW struct sampling
static const struct pack_column samplings[] = {
        INDEX("event", event, events),
        MAYBE_TEXT("class", class_name),
        MAYBE_TEXT("version", class_version),
        COUNT("period", period),
        COUNT("interrupts", interrupts),
        COUNT("lost", lost),
        REAL("variance", variance),
        COUNT("samples", samples),
        {0},
};
#undef ROW

#define ROW struct counted_event
static const struct pack_column counts[] = {
        TEXT("name", name),
        MAYBE_TEXT("description", description),
        FLAG("preset", preset),
        FLAG("derived", derived),
        COUNT("value", value),
        MAYBE_REAL("share", share),
        {0},
};
#undef ROW

#define ROW struct pack_sample
static const struct pack_column samples[] = {
        COUNT("task", task),
        INDEX("labels", labels, labels),
        INDEX("event", event, events),
        INDEX("stack", stack, stacks),
        COUNT("samples", weight.samples),
        COUNT("amount", weight.amount),
        {0},
};
#undef ROW

#define ROW struct pack_subtotal
static const struct pack_column subtotals[] = {
        COUNT("task", sample.task),
        INDEX("labels", sample.labels, labels),
        INDEX("event", sample.event, events),
        MAYBE_INDEX("stack", sample.stack, stacks),
        COUNT("samples", sample.weight.samples),
        COUNT("amount", sample.weight.amount),
        FLAG("parallel", seems_parallel),
        NUMBER("activity", activity, ACTIVITY_COUNT - 1),
        NUMBER("use", use, USE_COUNT - 1),
        {0},
};
#undef ROW

#define ROW struct pack_moment
static const struct pack_column moments[] = {
        COUNT("task", task),
        COUNT("sample", sample),
        NUMBER("start", start_us, TIMELINE_US_MAX),
        NUMBER("span", span_us, TIMELINE_US_MAX),
        COUNT("samples", weight.samples),
        COUNT("amount", weight.amount),
        {0},
};
#undef ROW

#define ROW struct usage_span
static const struct pack_column spans[] = {
        COUNT("process", pid),
        NUMBER("start", start_us, TIMELINE_US_MAX),
        NUMBER("end", end_us, TIMELINE_US_MAX),
        COUNT("resident_kb", values[USAGE_RESIDENT_KB]),
        COUNT("cpu_ms", values[USAGE_CPU_MS]),
        COUNT("read_bytes", values[USAGE_READ_BYTES]),
        COUNT("written_bytes", values[USAGE_WRITTEN_BYTES]),
        COUNT("read_calls", values[USAGE_READ_CALLS]),
        COUNT("write_calls", values[USAGE_WRITE_CALLS]),
        COUNT("heap_kb", values[USAGE_HEAP_KB]),
        {0},
};
#undef ROW

#define ROW struct pool_spread
static const struct pack_column spreads[] = {
        INDEX("stack", stack, stacks),
        NUMBER("activity", activity, SPREAD_OF_FUNCTION),
        INDEX("event", event, events),
        COUNT("min", min),
        COUNT("max", max),
        RANK("maxrank", max_rank),
        COUNT("ranks", rank_count),
        {0},
};
#undef ROW

#define ROW struct pool_usage
static const struct pack_column usage[] = {
        COUNT("bin", bin),
        NUMBER("shift", shift, POOL_USAGE_SHIFT_MAX),
        INDEX("run", run, runs),
        COUNT("resident_kb", values[USAGE_RESIDENT_KB]),
        COUNT("cpu_ms", values[USAGE_CPU_MS]),
        COUNT("read_bytes", values[USAGE_READ_BYTES]),
        COUNT("written_bytes", values[USAGE_WRITTEN_BYTES]),
        COUNT("read_calls", values[USAGE_READ_CALLS]),
        COUNT("write_calls", values[USAGE_WRITE_CALLS]),
        COUNT("heap_kb", values[USAGE_HEAP_KB]),
        {0},
};
#undef ROW

const struct pack_table pack_tables[] = {
        ROWS(header, header),
        ROWS(parts, parts),
        ROWS(skipped, skipped),
        ROWS(runs, runs),
        ROWS(events, events),
        ROWS(modules, modules),
        ROWS(errors, errors),
        ROWS(functions, functions),
        ROWS(frames, frames),
        ROWS(locations, locations),
        ROWS(stacks, stacks),
        ROWS(listings, listings),
        ROWS(instructions, instructions),
        ROWS(sources, sources),
        ROWS(variables, variables),
        ROWS(labels, labels),
        ROWS(documents, documents),
        ROWS(arguments, arguments),
        ROWS(remarks, remarks),
        ROWS(tasks, tasks),
        ROWS(samplings, samplings),
        ROWS(counts, counts),
        ROWS(samples, samples),
        ROWS(subtotals, subtotals),
        ROWS(moments, moments),
        ROWS(spans, spans),
        ROWS(pooled, samples),
        ROWS(spreads, spreads),
        ROWS(usage, usage),
        {0},
};

void pack_deinit(struct pack *pack)
{
        vec_each(machine, &pack->machines)
                machine_deinit(machine);
        vec_deinit(&pack->machines);
        for (const struct pack_table *table = pack_tables; table->name; table++)
                vec_deinit(pack_rows(pack, table->offset));
        names_deinit(&pack->names);
}
