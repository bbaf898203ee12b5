/* Sampling one thread of a running process. */
#include "psrun/region/sampler.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "psrun/proc/maps.h"

#define RING_BYTES (256 << 10)
/* Linux 6.0 and later can tell an event's losses. */
#define FORMAT_LOST (1U << 4)

static void add_mapping(void *context, const struct mapping_record *mapping)
{
        struct sampler *sampler = context;

        *vec_push(&sampler->mapped) = (struct address_span){mapping->start, mapping->size};
        recorder_add(sampler->recorder, &(struct record){RECORD_MAPPING, sampler->pid, sampler->pid,
                                                         .mapping = *mapping});
}

/* The kernel reports only what this very thread maps. */
static void look_at_mappings(struct sampler *sampler)
{
        struct error ignored;

        sampler->mapped.count = 0;
        sampler->has_looked = true;
        proc_maps_read(sampler->pid, add_mapping, sampler, &ignored);
}

static bool is_mapped(const struct sampler *sampler, uint64_t address)
{
        vec_each(span, &sampler->mapped)
                if (address - span->start < span->size)
                        return true;
        return false;
}

static bool map_ring(struct sampler *sampler, int32_t tid, struct error *err)
{
        for (size_t size = RING_BYTES; !ring_init(&sampler->ring, tid, EVENT_ANY, size, err);
             size /= 2)
                if (err->code != ENOMEM || size <= (size_t)getpagesize())
                        return false;
        return true;
}

/* The descriptor, or -1. */
static int open_on_ring(struct sampler *sampler, struct perf_event_attr attr, int32_t tid,
                        struct error *err)
{
        decode_request(sampler->layout, &attr);
        ring_adapt(&attr);
        attr.read_format = sampler->counts_losses ? FORMAT_LOST : 0;
        int fd = event_open(&attr, tid, EVENT_ANY, err);

        if (fd >= 0 && !ring_connect(&sampler->ring, fd, err))
                release_descriptor(&fd);
        return fd;
}

static bool open_tracker(struct sampler *sampler, int32_t tid, struct error *err)
{
        struct perf_event_attr attr = event_dummy_attributes();

        attr.mmap = attr.mmap2 = 1;
        attr.disabled = 0;
        sampler->counts_losses = true;
        sampler->tracker_fd = open_on_ring(sampler, attr, tid, err);
        if (sampler->tracker_fd < 0 && err->code == EINVAL) {
                sampler->counts_losses = false;
                sampler->tracker_fd = open_on_ring(sampler, attr, tid, err);
        }
        return sampler->tracker_fd >= 0;
}

bool sampler_init(struct sampler *sampler, const struct measurement *measurement,
                  struct recorder *recorder, int32_t pid, int32_t tid, struct error *err)
{
        *sampler = (struct sampler){.layout = decode_layout_for(measurement)};
        if (!map_ring(sampler, tid, err))
                return false;
        sampler->recorder = recorder;
        sampler->pid = pid;
        if (!open_tracker(sampler, tid, err))
                return false;
        look_at_mappings(sampler);
        for (uint32_t i = 0; i < measurement->events.count; i++) {
                const struct measured_event *measured = &measurement->events.items[i];

                for (size_t j = 0; j < measured->event.part_count; j++) {
                        struct perf_event_attr attr =
                                event_attributes(&measured->event.parts[j], measurement->domain);
                        struct sampled_part *part = vec_push(&sampler->parts);

                        attr.sample_period = measured->period;
                        attr.disabled = 1;
                        *part = (struct sampled_part){open_on_ring(sampler, attr, tid, err), i};
                        if (part->fd < 0)
                                return false;
                        ioctl(part->fd, PERF_EVENT_IOC_ID, &part->id);
                }
        }
        return true;
}

void sampler_deinit(struct sampler *sampler)
{
        if (!sampler->recorder)
                return;
        vec_each(part, &sampler->parts)
                release_descriptor(&part->fd);
        vec_deinit(&sampler->parts);
        vec_deinit(&sampler->mapped);
        release_descriptor(&sampler->tracker_fd);
        ring_deinit(&sampler->ring);
        sampler->recorder = NULL;
}

static uint32_t event_of(const struct sampler *sampler, uint64_t id)
{
        vec_each(part, &sampler->parts)
                if (part->id == id)
                        return part->event;
        return 0;
}

static void read_record(void *context, size_t ring, const struct perf_event_header *header)
{
        struct sampler *sampler = context;
        struct decoded decoded;
        struct record *record = &decoded.record;

        (void)ring;
        if (decode(header, sampler->layout, &decoded) != DECODED_RECORD)
                return;
        if (record->kind == RECORD_MAPPING) {
                add_mapping(sampler, &record->mapping);
        } else if (record->kind == RECORD_SAMPLE) {
                if (!sampler->has_looked && !record->sample.in_kernel &&
                    !is_mapped(sampler, record->sample.address))
                        look_at_mappings(sampler);
                record->sample.event = event_of(sampler, decoded.id);
                recorder_add(sampler->recorder, record);
        } else if (record->kind == RECORD_LOSS &&
                   !(sampler->counts_losses && record->loss.mappings_too)) {
                record->loss.event = event_of(sampler, decoded.id);
                recorder_add(sampler->recorder, record);
        }
}

static void read_losses(struct sampler *sampler)
{
        vec_each(part, &sampler->parts) {
                struct {
                        uint64_t value;
                        uint64_t lost;
                } reading;

                if (read(part->fd, &reading, sizeof(reading)) != sizeof(reading) ||
                    reading.lost == part->lost)
                        continue;
                recorder_add(sampler->recorder,
                             &(struct record){RECORD_LOSS,
                                              .loss = {part->event, reading.lost - part->lost}});
                part->lost = reading.lost;
        }
}

void sampler_drain(struct sampler *sampler)
{
        uint64_t tail = sampler->ring.tail;

        sampler->has_looked = false;
        ring_read(&sampler->ring, read_record, sampler);
        if (sampler->ring.tail == tail)
                return;
        if (sampler->counts_losses)
                read_losses(sampler);
        look_at_mappings(sampler);
}
