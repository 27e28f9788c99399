import _thread
import multiprocessing
import threading

import numpy as np
import pytest

import lifegrid as lg

FOR_EVER = 10**15


def chaos():
    return lg.Simulation.soup(256, 1, rule="B34/S34", engine="cpu")


@pytest.mark.parametrize(
    "work",
    [
        lambda: lg.step(chaos().cells, FOR_EVER, "B34/S34", engine="cpu"),
        lambda: lg.step(np.ones((20, 8, 8)), FOR_EVER),
        lambda: chaos().settle(FOR_EVER),
        lambda: chaos().record(FOR_EVER, every=FOR_EVER),
        lambda: lg.Plane(chaos().cells, "B34/S34").advance(FOR_EVER),
        lambda: lg.sweep(size=32, generations=FOR_EVER),
        lambda: lg.census(FOR_EVER),
        lambda: lg.census(FOR_EVER, rules=["life"]),
    ],
)
def test_ctrl_c_stops_a_long_call(work):
    # The timer's thread can run only if the call has let go of the GIL.
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.3, _thread.interrupt_main).start()
        work()


def test_an_interrupted_world_is_whole_and_says_when_it_is_busy():
    world = chaos()
    refusals = []

    def meddle():
        try:
            world.advance()
        except RuntimeError as error:
            refusals.append(str(error))
        _thread.interrupt_main()

    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.3, meddle).start()
        world.advance(FOR_EVER)
    assert "busy" in refusals[0]
    world.advance(5)
    again = chaos()
    again.advance(world.generation)
    assert again.digest == world.digest


def advanced(world):
    world.advance(10)
    return world


def put_digest(world, results):
    results.put(advanced(world).digest)


# Python warns of any fork while there are threads, which is the case under test.
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_worlds_go_to_other_processes_after_threads_have_run(method):
    world = advanced(lg.Simulation.soup(4096, 1, threads=2, engine="cpu"))
    expected = advanced(world.copy()).digest
    context = multiprocessing.get_context(method)
    with context.Pool(1) as pool:
        assert pool.apply_async(advanced, [world]).get(60).digest == expected
    # A fork inherits its arguments, without pickling them.
    results = context.Queue()
    context.Process(target=put_digest, args=(world, results), daemon=True).start()
    assert results.get(timeout=60) == expected
