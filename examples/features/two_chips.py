"""The same work on one chip of a dual board, then split over both."""

import numpy as np
from common import COUNT_UP, build, check, new_queue, ones_on, show

COUNT = 1 << 18

count_up = build(COUNT_UP)
for label, chips in (("one chip", 1), ("both chips", 2)):
    share = COUNT // chips
    work = [(queue, ones_on(queue, share)) for queue in map(new_queue, range(chips))]
    show(label, [count_up(queue, (share,), (256,), data, np.int32(200)) for queue, data in work])
    for queue, data in work:
        check(queue, data, 201)
