/*
 * This is the thesis's coordinate transformation: from the position of a two-link arm's hand to the
 * angles of its joints. Each of the four quantities is coded by a line or ring of nodes, four of
 * them active.
 */
#ifndef DATA_ARM_H
#define DATA_ARM_H

#include "base/random.h"

enum {
    ARM_AXIS_NODES = 20,
    ARM_JOINT_NODES = 16,
    ARM_INPUTS = 2 * ARM_AXIS_NODES,
    ARM_TARGETS = 2 * ARM_JOINT_NODES,
    ARM_ACTIVE = 8,     /* of the inputs, and of the targets */
    ARM_TURN = 360 * 8, /* angles are whole eighths of a degree, so that a table holds them */
};

typedef struct {
    double cosines[ARM_TURN];
} Arm;

typedef struct {
    int node;
    double value;
} Active;

/* Every other input is 0, and every other target TARGET_LOW. */
typedef struct {
    Active inputs[ARM_ACTIVE], targets[ARM_ACTIVE];
} Pose;

void arm_prepare(Arm *arm);
void arm_pose(const Arm *arm, RandomBlock draws, Pose *pose);

#endif
