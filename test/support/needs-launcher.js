// Without a launcher, the tests of its set would only repeat those of the Node client.
import { beforeEach, inject } from 'vitest';

beforeEach(({ skip }) => skip(!inject('launcher'), 'needs a C compiler, for the launcher'));
