/* An MPI program in which rank 0 works in one function and the others in another. With an
 * argument, the last rank then aborts the job. */
#include <mpi.h>
#include <stdio.h>

#include "burn.h"

__attribute__((noinline)) static void lead(void)
{
        BURN(100);
}

__attribute__((noinline)) static void follow(void)
{
        BURN(100);
}

int main(int argc, char **argv)
{
        int rank;
        int size;
        int sum;

        MPI_Init(&argc, &argv);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        MPI_Comm_size(MPI_COMM_WORLD, &size);
        if (rank == 0)
                lead();
        else
                follow();
        MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        if (argc > 1 && rank == size - 1)
                MPI_Abort(MPI_COMM_WORLD, 7);
        MPI_Barrier(MPI_COMM_WORLD);
        if (rank == 0)
                printf("sum %d\n", sum);
        return MPI_Finalize();
}
