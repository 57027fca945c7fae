# Temporal's dynamic config. At the default rate, each step of a run waits 100 ms for the transfer queue.
history.transferProcessorMaxPollRPS: [{value: 1000}]
history.timerProcessorMaxPollRPS: [{value: 1000}]
# One partition keeps waiting runs in order, and a lone poller from missing its task.
matching.numTaskqueueReadPartitions: [{value: 1}]
matching.numTaskqueueWritePartitions: [{value: 1}]
frontend.enableServerVersionCheck: [{value: false}]
