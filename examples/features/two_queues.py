"""Two kernels, each too small to fill the card: on one queue, then on two."""

import numpy as np
from common import COUNT_UP, build, check, new_queue, ones_on, show

count_up = build(COUNT_UP)
first, second = new_queue(), new_queue()
for label, queues in (("one queue", (first, first)), ("two queues", (first, second))):
    work = [(queue, ones_on(queue, 512)) for queue in queues]
    show(label, [count_up(queue, (512,), (64,), data, np.int32(4000)) for queue, data in work])
    for queue, data in work:
        check(queue, data, 4001)
