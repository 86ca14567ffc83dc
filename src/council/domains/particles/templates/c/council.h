/* The interface between the council and a solver in a shared library. C99 or C++; SI units.
 *
 * Define council_simulate. Arrays are row-major, and the comments give their shapes, with N for
 * the number of nodes. No pointer outlives the call.
 */
#ifndef COUNCIL_H
#define COUNCIL_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A vector for each node as a piecewise polynomial in time; read it with council_signal_at. */
typedef struct {
    int64_t pieces, terms, nodes;
    const double *breaks;       /* [pieces] s, increasing */
    const double *coefficients; /* [pieces][terms][nodes][3] */
} council_signal;

/* Each pulls its first node toward its second with stiffness e + cubic e^3 + damping de/dt,
 * where e is its length less rest_length. */
typedef struct {
    int64_t count;
    const int64_t *pairs;                                    /* [count][2] */
    const double *stiffness, *damping, *rest_length, *cubic; /* [count] */
} council_springs;

/* Each node feels stiffness (anchor - x) + damping (the anchor's rate - v). */
typedef struct {
    const double *stiffness, *damping; /* [N]; zero for a free node */
    council_signal anchor;
} council_tethers;

/* Closed loops with energy stiffness (|A| - rest_area)^2 / 2, A = sum of x[j] cross x[j+1] / 2. */
typedef struct {
    int64_t count;
    const int64_t *starts; /* [count + 1]: ring r is nodes[starts[r]] to nodes[starts[r + 1] - 1] */
    const int64_t *nodes;
    const double *stiffness, *rest_area; /* [count] */
} council_rings;

/* Spheres with energy stiffness overlap^2 / 2: each pair of nodes, and each node and indenter. */
typedef struct {
    double stiffness;              /* zero switches contact off */
    const double *radius;          /* [N] */
    const double *indenter_radius; /* [indenter.nodes] */
    council_signal indenter;       /* the indenters' centres */
} council_contact;

/* Rigid distances. The start satisfies them, in velocity too. */
typedef struct {
    int64_t count;
    const int64_t *pairs; /* [count][2] */
    const double *length; /* [count] */
} council_links;

/* Nodes keep normal . x >= offset, with Newton's restitution and Coulomb's friction. */
typedef struct {
    double normal[3]; /* of length one; zero where there is no plane */
    double offset, restitution, friction;
} council_plane;

typedef struct {
    int64_t nodes;                     /* N */
    const double *mass;                /* [N] */
    const double *position, *velocity; /* [N][3] at t = 0 */
    council_springs springs;
    council_tethers tethers;
    council_signal force;
    council_rings rings;
    council_contact contact;
    const char *options; /* the card's `options`, as a JSON object */
    double gravity[3];     /* on every node that is not pinned */
    const int64_t *pinned; /* [N]: 1 where the node stays at its start, else 0 */
    council_links links;
    council_plane plane;
} council_scene;

/* The council allocates these. Only the first two must be filled. */
typedef struct {
    double *positions, *velocities; /* [steps + 1][N][3]; row 0 is the start */
    double *mass;                   /* [N], preset; overwrite it if the solver rounds masses */
    int64_t clamp_hits;             /* how often a limiter changed the state */
    char message[256];              /* why, for any status but COUNCIL_OK */
} council_result;

enum { COUNCIL_OK = 0, COUNCIL_UNSUPPORTED = 1, COUNCIL_ERROR = 2 };

#ifdef __GNUC__
__attribute__((visibility("default")))
#endif
int council_simulate(const council_scene *scene, double dt, int64_t steps, council_result *result);

/* One node's value and rate of change at time t. */
static inline void council_signal_at(const council_signal *signal, int64_t node, double t,
                                     double value[3], double rate[3]) {
    int64_t piece = 0, end = signal->pieces;
    while (end - piece > 1) {
        int64_t middle = (piece + end) / 2;
        if (signal->breaks[middle] <= t) piece = middle;
        else end = middle;
    }
    double since = t - signal->breaks[piece];
    for (int axis = 0; axis < 3; axis++) {
        value[axis] = rate[axis] = 0;
        for (int64_t power = signal->terms - 1; power >= 0; power--) {
            int64_t term = (piece * signal->terms + power) * signal->nodes + node;
            rate[axis] = rate[axis] * since + value[axis];
            value[axis] = value[axis] * since + signal->coefficients[3 * term + axis];
        }
    }
}

#ifdef __cplusplus
}
#endif
#endif
