/* This process's place in a parallel job, as the launcher's variables tell it. */
#include "psrun/target/job.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "psprof/clock.h"
#include "psrun/proc/tasks.h"
#include "psrun/target/repetition.h"

#define HYDRA_PROXY_NAME "hydra_pmi_proxy"

/* An MPI library's own launcher comes before the batch system that it may run under. */
static const char *const rank_variables[] = {
        "OMPI_COMM_WORLD_RANK", "MV2_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK",
        "PALS_RANKID",          "FLUX_TASK_RANK",      NULL,
};
static const char *const size_variables[] = {
        "OMPI_COMM_WORLD_SIZE", "MV2_COMM_WORLD_SIZE", "PMI_SIZE", "FLUX_JOB_SIZE", NULL,
};
static const char *const slurm_rank_variables[] = {"SLURM_PROCID", NULL};
static const char *const slurm_size_variables[] = {"SLURM_STEP_NUM_TASKS", "SLURM_NTASKS", NULL};
static const char *const slurm_step_variables[] = {"SLURM_STEP_ID", "SLURM_STEPID", NULL};
static const char *const launch_id_variables[] = {
        "PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", "PMI_JOBID", "PALS_APID", "FLUX_JOB_ID", NULL,
};
static const char *const batch_id_variables[] = {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", NULL};

static const char *name_of_first_set(const char *const *variables)
{
        for (; *variables; variables++) {
                const char *value = getenv(*variables);

                if (value && *value)
                        break;
        }
        return *variables;
}

static const char *first_set(const char *const *variables)
{
        const char *name = name_of_first_set(variables);

        return name ? getenv(name) : NULL;
}

/* -1 if it is no number that a rank could be. */
static int32_t first_number(const char *const *variables)
{
        const char *text = first_set(variables);
        uint64_t value;

        return text && number_parse_count(text, &value, ERROR_IGNORED) && value <= INT32_MAX
                       ? (int32_t)value
                       : -1;
}

/* Slurm gives a batch script and an interactive shell rank 0 of all the job's tasks. They have no
 * step, or one with a number near 2^32. */
static bool is_slurm_script(void)
{
        return getenv("SLURM_JOB_NODELIST") && first_number(slurm_step_variables) < 0;
}

static void find_rank(struct job *job)
{
        int32_t slurm_rank = is_slurm_script() ? -1 : first_number(slurm_rank_variables);
        int32_t count = first_number(size_variables);

        job->rank = first_number(rank_variables);
        if (job->rank < 0)
                job->rank = slurm_rank;
        if (count < 0 && job->rank == slurm_rank)
                count = first_number(slurm_size_variables);
        job->rank_count = job->rank >= 0 && count > job->rank ? count : 0;
}

/* MPICH's launcher puts no ID in the environment, but it tells its proxy on every node one address
 * to report to. */
static const char *find_hydra_address(char *words, size_t size)
{
        static const char option[] = "\0--control-port";
        struct task_stat stat;

        for (int32_t pid = getppid(); pid > 0 && task_stat_read(pid, 0, &stat); pid = stat.parent) {
                if (strcmp(stat.name, HYDRA_PROXY_NAME) != 0)
                        continue;
                memset(words, 0, size);
                proc_read_thread_file(pid, 0, "cmdline", words, size);
                const char *found = memmem(words, size - 1, option, sizeof(option));

                return found ? found + sizeof(option) : NULL;
        }
        return NULL;
}

static void find_id(struct job *job)
{
        const char *launch = first_set(launch_id_variables);
        const char *batch = first_set(batch_id_variables);
        const char *step = first_set(slurm_step_variables);
        const char *given = getenv("PSPROF_JOB");
        char words[1024];

        if (!launch && job->rank >= 0)
                launch = find_hydra_address(words, sizeof(words));
        if (given && *given)
                snprintf(job->id, sizeof(job->id), "%s", given);
        else if (job->rank < 0 || job->rank_count == 1)
                snprintf(job->id, sizeof(job->id), "%.200s-%d-%" PRIx64, job->host, (int)getpid(),
                         clock_read_ns(CLOCK_REALTIME));
        else if (launch)
                snprintf(job->id, sizeof(job->id), "%s%s%s", batch ? batch : "", batch ? "/" : "",
                         launch);
        else if (batch)
                snprintf(job->id, sizeof(job->id), "%s%s%s", batch, step ? "." : "",
                         step ? step : "");
        else /* The launcher names no job, and the ranks must still agree. */
                snprintf(job->id, sizeof(job->id), "unnamed-%d-ranks", job->rank_count);
}

static void add_repetition(struct job *job)
{
        const char *variable = name_of_first_set(
                first_number(rank_variables) >= 0 ? rank_variables : slurm_rank_variables);
        unsigned number = repetition_count(variable, job->host);
        size_t length = strnlen(job->id, sizeof(job->id) - sizeof("#4294967295"));

        if (number > 1)
                snprintf(job->id + length, sizeof(job->id) - length, "#%u", number);
}

void job_identify(struct job *job)
{
        static const char *const given[] = {"PSPROF_JOB", NULL};
        static struct job own;

        if (!own.host[0]) {
                if (gethostname(own.host, sizeof(own.host) - 1) != 0 || !own.host[0])
                        strcpy(own.host, "localhost");
                find_rank(&own);
                find_id(&own);
                if (job_may_have_other_ranks(&own) && !first_set(given))
                        add_repetition(&own);
        }
        *job = own;
}

bool job_may_have_other_ranks(const struct job *job)
{
        return job->rank >= 0 && job->rank_count != 1;
}
