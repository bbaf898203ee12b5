/* Heat spreading over a plate: the program that `make demo` profiles. */
#include <math.h>
#include <stdio.h>

#define SIDE 400
#ifndef STEPS
#define STEPS 1500
#endif

static double plate[SIDE][SIDE];

__attribute__((noinline)) static void heat_edge(int step)
{
        for (int y = 0; y < SIDE; y++)
                for (int x = 0; x < SIDE / 20; x++)
                        plate[y][x] = 100 * exp(-x / 10.0) * (2 + sin((step + x + y) / 50.0));
}

__attribute__((noinline)) static void relax(void)
{
        for (int y = 1; y < SIDE - 1; y++)
                for (int x = 1; x < SIDE - 1; x++) {
                        double column = plate[y - 1][x] + plate[y + 1][x];

                        plate[y][x] = (column + plate[y][x - 1] + plate[y][x + 1]) / 4;
                }
}

__attribute__((noinline)) static double mean_temperature(void)
{
        double sum = 0;

        for (int y = 0; y < SIDE; y++)
                for (int x = 0; x < SIDE; x++)
                        sum += plate[y][x];
        return sum / (SIDE * SIDE);
}

int main(void)
{
        for (int step = 1; step <= STEPS; step++) {
                heat_edge(step);
                relax();
                double mean = mean_temperature();

                if (step == STEPS || mean > 100) {
                        printf("step %d: mean temperature %.2f\n", step, mean);
                        break;
                }
        }
        return 0;
}
