/* A job's engine and matrices while it computes. Those in memory are borrowed from the workspace.
 */
#ifndef CGH_LOAN_H
#define CGH_LOAN_H

#include "journal.h"
#include "meter.h"
#include "resources.h"

typedef struct cgh_loan {
    cgh_runtime runtime;
    cgh_slot *slot;
    hifft_info at_start;
} cgh_loan;

/* Return the loan whatever the status. */
cgh_status cgh_loan_take(cgh_loan *loan, cgh_caller *caller, const cgh_resources *resources,
                         const cgh_problem *problem, const cgh_plan *plan,
                         const cgh_journal *journal);
/* Does nothing without a loan. `usage` gets the engine's counts since it was taken. */
void cgh_loan_return(cgh_loan *loan, const cgh_resources *resources, cgh_status status,
                     cgh_usage *usage);

#endif
