/* Prints each constant of dev.weft.uct.binding.Layout as the headers of one release have it. */
#include <stddef.h>
#include <stdio.h>
#include <uct/api/uct.h>
#include <uct/api/version.h>

#define VALUE(name, value) printf("%s %lld\n", #name, (long long)(value))
#define AT(name, type, field) VALUE(name, offsetof(type, field))
#define OPERATION(name, field) AT(name, uct_iface_t, ops.field)
#define FITS(type) VALUE(sizeof, sizeof(type))

_Static_assert(sizeof(ucs_status_t) == 1, "a status is one byte");
_Static_assert(sizeof(void *) == 8, "a pointer is one word");

int main(void) {
    printf("release %d.%d\n", (int)(UCT_API >> UCT_MAJOR_BIT), (int)(UCT_API >> UCT_MINOR_BIT) & 0xFF);
    FITS(uct_component_attr_t);
    FITS(uct_iface_params_t);
    FITS(uct_iface_attr_t);
    FITS(uct_ep_params_t);

    VALUE(OK, UCS_OK);
    VALUE(IN_PROGRESS, UCS_INPROGRESS);
    VALUE(NO_RESOURCE, UCS_ERR_NO_RESOURCE);
    VALUE(BUSY, UCS_ERR_BUSY);
    VALUE(ASYNC_THREAD_MUTEX, UCS_ASYNC_MODE_THREAD_MUTEX);
    VALUE(THREADS_SERIALIZED, UCS_THREAD_MODE_SERIALIZED);
    VALUE(MESSAGE_IDS, UCT_AM_ID_MAX);
    VALUE(callback, sizeof(ucs_callbackq_elem_t));
    AT(WORKER_CALLBACKS, uct_worker_t, progress_q.fast_elems);
    AT(CALLBACK_ARGUMENT, ucs_callbackq_elem_t, arg);

    AT(COMPONENT_DOMAIN_COUNT, uct_component_attr_t, md_resource_count);
    AT(COMPONENT_DOMAINS, uct_component_attr_t, md_resources);
    VALUE(COMPONENT_ASKS_COUNT, UCT_COMPONENT_ATTR_FIELD_MD_RESOURCE_COUNT);
    VALUE(COMPONENT_ASKS_DOMAINS, UCT_COMPONENT_ATTR_FIELD_MD_RESOURCES);
    VALUE(DOMAIN_NAME_SIZE, sizeof(uct_md_resource_desc_t));
    AT(RESOURCE_TRANSPORT, uct_tl_resource_desc_t, tl_name);
    AT(RESOURCE_DEVICE, uct_tl_resource_desc_t, dev_name);
    AT(RESOURCE_TYPE, uct_tl_resource_desc_t, dev_type);
    VALUE(RESOURCE_SIZE, sizeof(uct_tl_resource_desc_t));
    VALUE(TYPE_NETWORK, UCT_DEVICE_TYPE_NET);
    VALUE(TYPE_SHARED_MEMORY, UCT_DEVICE_TYPE_SHM);

    VALUE(OPEN_FIELDS, UCT_IFACE_PARAM_FIELD_CPU_MASK | UCT_IFACE_PARAM_FIELD_OPEN_MODE |
                       UCT_IFACE_PARAM_FIELD_DEVICE | UCT_IFACE_PARAM_FIELD_STATS_ROOT |
                       UCT_IFACE_PARAM_FIELD_RX_HEADROOM | UCT_IFACE_PARAM_FIELD_ERR_HANDLER_ARG |
                       UCT_IFACE_PARAM_FIELD_ERR_HANDLER | UCT_IFACE_PARAM_FIELD_ERR_HANDLER_FLAGS |
                       UCT_IFACE_PARAM_FIELD_ASYNC_EVENT_ARG | UCT_IFACE_PARAM_FIELD_ASYNC_EVENT_CB);
    AT(OPEN_MODE, uct_iface_params_t, open_mode);
    VALUE(MODE_DEVICE, UCT_IFACE_OPEN_MODE_DEVICE);
    AT(OPEN_TRANSPORT, uct_iface_params_t, mode.device.tl_name);
    AT(OPEN_DEVICE, uct_iface_params_t, mode.device.dev_name);
    AT(OPEN_ERROR_ARGUMENT, uct_iface_params_t, err_handler_arg);
    AT(OPEN_ERROR_HANDLER, uct_iface_params_t, err_handler);
    AT(OPEN_EVENT_ARGUMENT, uct_iface_params_t, async_event_arg);
    AT(OPEN_EVENT_HANDLER, uct_iface_params_t, async_event_cb);

    AT(SHORT_LIMIT, uct_iface_attr_t, cap.am.max_short);
    AT(COPY_LIMIT, uct_iface_attr_t, cap.am.max_bcopy);
    AT(FLAGS, uct_iface_attr_t, cap.flags);
    AT(EVENT_FLAGS, uct_iface_attr_t, cap.event_flags);
    AT(DEVICE_ADDRESS_LENGTH, uct_iface_attr_t, device_addr_len);
    AT(INTERFACE_ADDRESS_LENGTH, uct_iface_attr_t, iface_addr_len);
    AT(ENDPOINT_ADDRESS_LENGTH, uct_iface_attr_t, ep_addr_len);
    VALUE(CAN_SEND_SHORT, UCT_IFACE_FLAG_AM_SHORT);
    VALUE(CAN_SEND_COPY, UCT_IFACE_FLAG_AM_BCOPY);
    VALUE(CAN_QUEUE, UCT_IFACE_FLAG_PENDING);
    VALUE(CAN_CHECK, UCT_IFACE_FLAG_EP_CHECK);
    VALUE(CONNECTS_TO_INTERFACE, UCT_IFACE_FLAG_CONNECT_TO_IFACE);
    VALUE(CONNECTS_TO_ENDPOINT, UCT_IFACE_FLAG_CONNECT_TO_EP);
    VALUE(MAY_DUPLICATE, UCT_IFACE_FLAG_AM_DUP);
    VALUE(CALLS_BACK_IN_PROGRESS, UCT_IFACE_FLAG_CB_SYNC);
    VALUE(SIGNALS_SENDS, UCT_IFACE_FLAG_EVENT_SEND_COMP);
    VALUE(SIGNALS_ARRIVALS, UCT_IFACE_FLAG_EVENT_RECV);
    VALUE(SIGNALS_BY_DESCRIPTOR, UCT_IFACE_FLAG_EVENT_FD);
    VALUE(SIGNALS_BY_CALLBACK, UCT_IFACE_FLAG_EVENT_ASYNC_CB);
    VALUE(EVENT_SEND, UCT_EVENT_SEND_COMP);
    VALUE(EVENT_ARRIVAL, UCT_EVENT_RECV);
    VALUE(PROGRESS_BOTH_WAYS, UCT_PROGRESS_SEND | UCT_PROGRESS_RECV);
    VALUE(FLUSH_CANCEL, UCT_FLUSH_FLAG_CANCEL);

    AT(CREATE_INTERFACE, uct_ep_params_t, iface);
    AT(CREATE_DEVICE_ADDRESS, uct_ep_params_t, dev_addr);
    AT(CREATE_INTERFACE_ADDRESS, uct_ep_params_t, iface_addr);
    VALUE(CREATE_UNCONNECTED, UCT_EP_PARAM_FIELD_IFACE);
    VALUE(CREATE_CONNECTED, UCT_EP_PARAM_FIELD_IFACE | UCT_EP_PARAM_FIELD_DEV_ADDR | UCT_EP_PARAM_FIELD_IFACE_ADDR);

    VALUE(PENDING_SIZE, sizeof(uct_pending_req_t));
    AT(COMPLETION_COUNT, uct_completion_t, count);
    AT(COMPLETION_STATUS, uct_completion_t, status);
    VALUE(COMPLETION_SIZE, sizeof(uct_completion_t));

    OPERATION(SEND_SHORT, ep_am_short);
    OPERATION(SEND_COPY, ep_am_bcopy);
    OPERATION(PENDING_ADD, ep_pending_add);
    OPERATION(PENDING_PURGE, ep_pending_purge);
    OPERATION(FLUSH, ep_flush);
    OPERATION(PROGRESS_ENABLE, iface_progress_enable);
    OPERATION(PROGRESS_DISABLE, iface_progress_disable);
    return 0;
}
