/* The variables of MPI's launchers and of the batch systems. */
#include "psprof/launcher.h"

#include <stdlib.h>

#include "psprof/number.h"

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

void launcher_find_rank(int32_t *rank, int32_t *rank_count)
{
        int32_t slurm_rank = is_slurm_script() ? -1 : first_number(slurm_rank_variables);
        int32_t count = first_number(size_variables);

        *rank = first_number(rank_variables);
        if (*rank < 0)
                *rank = slurm_rank;
        if (count < 0 && *rank == slurm_rank)
                count = first_number(slurm_size_variables);
        *rank_count = *rank >= 0 && count > *rank ? count : 0;
}

const char *launcher_rank_variable(void)
{
        return name_of_first_set(first_number(rank_variables) >= 0 ? rank_variables
                                                                   : slurm_rank_variables);
}

const char *launcher_launch_id(void)
{
        return first_set(launch_id_variables);
}

const char *launcher_batch_id(void)
{
        return first_set(batch_id_variables);
}

const char *launcher_step(void)
{
        return first_set(slurm_step_variables);
}
