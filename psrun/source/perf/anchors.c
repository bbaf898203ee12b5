/* Keeping a thread's events its own, on kernels before Linux 6.12. */
#include "psrun/source/perf/anchors.h"

#include "psprof/event_open.h"

/* A child costs its parent at most one sample, so a few do not matter. */
#define STARTS_WITHOUT_ANCHOR 4
#define ANCHORS_MAX 128

struct parent_thread {
        int32_t tid;
        uint32_t starts;
        int fd; /* or -1 */
};

void anchors_init(struct anchors *anchors)
{
        *anchors = (struct anchors){table_empty(sizeof(int32_t), sizeof(struct parent_thread))};
}

void anchors_deinit(struct anchors *anchors)
{
        for (size_t i = 0; i < anchors->parents.count; i++)
                release_descriptor(&((struct parent_thread *)table_at(&anchors->parents, i))->fd);
        table_deinit(&anchors->parents);
}

static struct parent_thread *meet_parent(struct anchors *anchors, int32_t tid)
{
        bool added;
        struct parent_thread *parent = table_insert(&anchors->parents, &tid, &added);

        if (added)
                parent->fd = -1;
        return parent;
}

void anchors_add(struct anchors *anchors, int32_t tid)
{
        struct parent_thread *parent = meet_parent(anchors, tid);
        struct perf_event_attr attributes = event_dummy_attributes();

        if (parent->fd >= 0 || anchors->open_count == ANCHORS_MAX)
                return;
        attributes.disabled = 1;
        parent->fd = event_open(&attributes, tid, EVENT_ANY, ERROR_IGNORED);
        anchors->open_count += parent->fd >= 0;
}

void anchors_observe(struct anchors *anchors, const struct record *record)
{
        if (record->kind == RECORD_THREAD_START && record->start.parent_tid > 0 &&
            ++meet_parent(anchors, record->start.parent_tid)->starts == STARTS_WITHOUT_ANCHOR)
                anchors_add(anchors, record->start.parent_tid);

        struct parent_thread *ended = record->kind == RECORD_THREAD_END
                                              ? table_find(&anchors->parents, &record->tid)
                                              : NULL;

        if (ended) {
                anchors->open_count -= ended->fd >= 0;
                release_descriptor(&ended->fd);
                table_remove(&anchors->parents, &record->tid);
        }
}
