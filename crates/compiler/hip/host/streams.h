// Streams, events, and host functions that run in a stream's order.

enum { API(StreamNonBlocking) = 1 };

enum {
    API(EventDefault) = 0,
    API(EventBlockingSync) = 1,
    API(EventDisableTiming) = 2,
    API(EventInterprocess) = 4,
#ifdef __LANEFOLD_HIP_API
    hipEventDisableSystemFence = 0x20000000,
    hipEventReleaseToDevice = 0x40000000,
#endif
};

enum { API(EventRecordDefault) = 0, API(EventRecordExternal) = 1 };
enum { API(EventWaitDefault) = 0, API(EventWaitExternal) = 1 };

typedef void (*API(HostFn_t))(void *data);
typedef void (*API(StreamCallback_t))(API(Stream_t) stream, API(Error_t) status, void *data);

API(Error_t) API(StreamCreate)(API(Stream_t) *stream);
API(Error_t) API(StreamCreateWithFlags)(API(Stream_t) *stream, unsigned flags);
API(Error_t) API(StreamCreateWithPriority)(API(Stream_t) *stream, unsigned flags, int priority);
API(Error_t) API(StreamDestroy)(API(Stream_t) stream);
API(Error_t) API(DeviceGetStreamPriorityRange)(int *least, int *greatest);
API(Error_t) API(StreamGetFlags)(API(Stream_t) stream, unsigned *flags) PER_THREAD(StreamGetFlags);
API(Error_t) API(StreamGetPriority)(API(Stream_t) stream, int *priority) PER_THREAD(StreamGetPriority);
API(Error_t) API(StreamGetId)(API(Stream_t) stream, unsigned long long *id) PER_THREAD(StreamGetId);
API(Error_t) API(StreamGetDevice)(API(Stream_t) stream, int *device) PER_THREAD(StreamGetDevice);
API(Error_t) API(StreamQuery)(API(Stream_t) stream) PER_THREAD(StreamQuery);
API(Error_t) API(StreamSynchronize)(API(Stream_t) stream) PER_THREAD(StreamSynchronize);
API(Error_t) API(StreamWaitEvent)(API(Stream_t) stream, API(Event_t) event, unsigned flags DEFAULT(0))
    PER_THREAD(StreamWaitEvent);
API(Error_t) API(StreamAddCallback)(API(Stream_t) stream, API(StreamCallback_t) callback, void *data, unsigned flags)
    PER_THREAD(StreamAddCallback);
API(Error_t) API(LaunchHostFunc)(API(Stream_t) stream, API(HostFn_t) function, void *data) PER_THREAD(LaunchHostFunc);

API(Error_t) API(EventCreate)(API(Event_t) *event);
API(Error_t) API(EventCreateWithFlags)(API(Event_t) *event, unsigned flags);
API(Error_t) API(EventDestroy)(API(Event_t) event);
API(Error_t) API(EventRecord)(API(Event_t) event, API(Stream_t) stream DEFAULT(0)) PER_THREAD(EventRecord);
API(Error_t) API(EventRecordWithFlags)(API(Event_t) event, API(Stream_t) stream DEFAULT(0), unsigned flags DEFAULT(0))
    PER_THREAD(EventRecordWithFlags);
API(Error_t) API(EventQuery)(API(Event_t) event);
API(Error_t) API(EventSynchronize)(API(Event_t) event);
API(Error_t) API(EventElapsedTime)(float *milliseconds, API(Event_t) start, API(Event_t) end);
