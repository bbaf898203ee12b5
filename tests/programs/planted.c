/* A program with a planted imbalance, serial phase and I/O phase, which times itself.
 *
 *     planted [steps=N] [serial=MS] [work=MS] [uneven=MS] [ranks=MS] [between=MS] [io=MS]
 *             [shrinks=1] [how=format|small|large|sync]
 *
 * In each step, one thread works for serial, and rank 0 writes for io. Then each thread works for
 * work; the last thread for uneven more, and those of the last rank for ranks more. Built with
 * -DWITH_MPI, the step ends in two reductions, and rank 0 works between them. Each rank prints its
 * times in seconds. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef _OPENMP
#include <omp.h>
#endif
#ifdef WITH_MPI
#include <mpi.h>
#endif

#include "burn.h"

#define APART __attribute__((noinline))

static char **words;
static int rank, rank_count = 1, thread_count = 1;
static double compute_ms, io_ms, mpi_ms, serial_ms;

static const char *setting(const char *name, const char *otherwise)
{
        for (char **word = words; *word; word++)
                if (strncmp(*word, name, strlen(name)) == 0 && (*word)[strlen(name)] == '=')
                        return *word + strlen(name) + 1;
        return otherwise;
}

static double number(const char *name)
{
        return strtod(setting(name, "0"), NULL);
}

APART static void prepare(void)
{
        double start = now_ms(), ms = number("serial");

        BURN(ms);
        compute_ms += now_ms() - start;
}

APART static void write_results(void)
{
        static char block[4 << 20];
        const char *how = setting("how", "format");
        double start = now_ms(), end = start + number("io");
        FILE *file = fopen("planted.out", "w");

        for (int fd = fileno(file); now_ms() < end; lseek(fd, 0, SEEK_SET)) {
                for (int i = 0; i < 200 && strcmp(how, "format") == 0; i++)
                        fprintf(file, "%.15g\n", start * i); /* formats: */
                for (int i = 0; i < 200 && strcmp(how, "small") == 0; i++)
                        if (write(fd, block, 64) < 0)
                                exit(1);
                if (strcmp(how, "large") == 0 && write(fd, block, sizeof(block)) < 0)
                        exit(1);
                if (strcmp(how, "sync") == 0 && (write(fd, block, 4096) < 0 || fsync(fd) != 0))
                        exit(1);
        }
        fclose(file);
        unlink("planted.out");
        io_ms += now_ms() - start;
}

APART static void relax(void)
{
        double ms = number("work") + (rank == rank_count - 1 ? number("ranks") : 0);
        double uneven_ms = number("uneven"), busy_ms = 0;

#ifdef _OPENMP
#pragma omp parallel reduction(+ : busy_ms) /* region: */
#endif
        {
                double start = now_ms(), own_ms = ms;

#ifdef _OPENMP
                own_ms += omp_get_thread_num() == thread_count - 1 ? uneven_ms : 0;
#else
                own_ms += uneven_ms;
#endif
                BURN(own_ms);
                busy_ms += now_ms() - start;
        }
        compute_ms += busy_ms;
}

APART static void exchange(void)
{
#ifdef WITH_MPI
        double start = now_ms(), between_ms = rank == 0 ? number("between") : 0, sum;

        MPI_Allreduce(&start, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); /* first: */
        mpi_ms += now_ms() - start;
        start = now_ms();
        BURN(between_ms);
        compute_ms += now_ms() - start;
        start = now_ms();
        MPI_Allreduce(&start, &sum, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD); /* second: */
        mpi_ms += now_ms() - start;
#endif
}

int main(int count, char **arguments)
{
        double began = now_ms();

        words = arguments + (count > 0);
#ifdef WITH_MPI
        int level;

        MPI_Init_thread(&count, &arguments, MPI_THREAD_FUNNELED, &level);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
#endif
#ifdef _OPENMP
        /* The first region starts the threads, which can idle only from then on. */
#pragma omp parallel
#pragma omp master
        thread_count = omp_get_num_threads();
#endif
        double start = now_ms();

        for (long step = strtol(setting("steps", "1"), NULL, 10); step > 0; step--) {
                double alone = now_ms();

                prepare();
                if (rank == 0 && number("io") > 0)
                        write_results();
                serial_ms += now_ms() - alone;
                relax();
                exchange();
#ifdef _OPENMP
                /* libgomp ends the threads that a smaller team leaves over. */
                if (number("shrinks") > 0) {
#pragma omp parallel num_threads(2)
                        __asm__ volatile("");
                }
#endif
        }

        double elapsed = now_ms() - start;

#ifdef WITH_MPI
        MPI_Finalize();
#endif
        printf("rank=%d threads=%d elapsed=%.4f compute=%.4f io=%.4f mpi=%.4f serial=%.4f "
               "startup=%.4f\n",
               rank, thread_count, elapsed / 1e3, compute_ms / 1e3, io_ms / 1e3, mpi_ms / 1e3,
               serial_ms / 1e3, (now_ms() - began - elapsed) / 1e3);
        return 0;
}
