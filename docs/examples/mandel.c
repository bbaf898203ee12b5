/* The Mandelbrot set on MPI ranks and OpenMP threads. "./mandel cyclic" deals the rows out in turn.
 */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

#define SIDE 1200
#define FRAMES 8
#define STEPS_MAX 600

static int steps[SIDE][SIDE];

static int escape(double re, double im)
{
        double x = 0, y = 0;
        int step = 0;

        for (; step < STEPS_MAX && x * x + y * y < 4; step++) {
                double next = x * x - y * y + re;

                y = 2 * x * y + im;
                x = next;
        }
        return step;
}

__attribute__((noinline)) static void render(int first, int stride, int rows, double width)
{
#pragma omp parallel for schedule(dynamic)
        for (int row = 0; row < rows; row++) {
                double im = 1.2 * (first + row * stride) / SIDE;

                for (int x = 0; x < SIDE; x++)
                        steps[row][x] = escape(width * x / SIDE - 2, im);
        }
}

__attribute__((noinline)) static double shade(int rows)
{
        double sum = 0;

        for (int row = 0; row < rows; row++)
                for (int x = 0; x < SIDE; x++)
                        for (int channel = 1; channel <= 6; channel++)
                                sum += pow((double)steps[row][x] / STEPS_MAX, 1.0 / (channel + 1));
        return sum;
}

int main(int argc, char **argv)
{
        int cyclic = argc > 1 && strcmp(argv[1], "cyclic") == 0;
        int rank, ranks, level;
        double brightness = 0;

        MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        MPI_Comm_size(MPI_COMM_WORLD, &ranks);
        for (int frame = 0, rows = SIDE / ranks; frame < FRAMES; frame++) {
                render(cyclic ? rank : rank * rows, cyclic ? ranks : 1, rows, 2.5 + frame / 100.0);
                brightness = shade(rows);
                MPI_Allreduce(MPI_IN_PLACE, &brightness, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        }
        if (rank == 0)
                printf("brightness %.3f\n", brightness / SIDE / SIDE);
        MPI_Finalize();
        return 0;
}
