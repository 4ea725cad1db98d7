/* Prints each constant of dev.weft.uct.binding.Layout as the headers of one release have it. */
#include <stddef.h>
#include <stdio.h>
#include <ucs/async/async_fwd.h>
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
    FITS(uct_md_attr_t);
    FITS(uct_iface_params_t);
    FITS(uct_iface_attr_t);
    FITS(uct_ep_params_t);

    VALUE(OK, UCS_OK);
    VALUE(IN_PROGRESS, UCS_INPROGRESS);
    VALUE(NO_RESOURCE, UCS_ERR_NO_RESOURCE);
    VALUE(BUSY, UCS_ERR_BUSY);
    VALUE(ASYNC_THREAD_MUTEX, UCS_ASYNC_MODE_THREAD_MUTEX);
    VALUE(READABLE, UCS_EVENT_SET_EVREAD);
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

    AT(DOMAIN_FLAGS, uct_md_attr_t, cap.flags);
    VALUE(DEVICE_DOMAIN, UCT_MD_FLAG_REG | UCT_MD_FLAG_NEED_MEMH | UCT_MD_FLAG_NEED_RKEY);
    VALUE(REGISTER_FOR_ALL, UCT_MD_MEM_ACCESS_ALL | UCT_MD_MEM_FLAG_HIDE_ERRORS);
    AT(DOMAIN_KEY_LENGTH, uct_md_attr_t, rkey_packed_size);
    AT(KEY_VALUE, uct_rkey_bundle_t, rkey);
    AT(KEY_HANDLE, uct_rkey_bundle_t, handle);
    VALUE(KEY_SIZE, sizeof(uct_rkey_bundle_t));
    AT(IOV_ADDRESS, uct_iov_t, buffer);
    AT(IOV_LENGTH, uct_iov_t, length);
    AT(IOV_REGISTRATION, uct_iov_t, memh);
    AT(IOV_COUNT, uct_iov_t, count);
    VALUE(IOV_SIZE, sizeof(uct_iov_t));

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

    AT(PUT_SHORT_LIMIT, uct_iface_attr_t, cap.put.max_short);
    AT(PUT_COPY_LIMIT, uct_iface_attr_t, cap.put.max_bcopy);
    AT(PUT_DIRECT_MINIMUM, uct_iface_attr_t, cap.put.min_zcopy);
    AT(PUT_DIRECT_LIMIT, uct_iface_attr_t, cap.put.max_zcopy);
    AT(GET_COPY_LIMIT, uct_iface_attr_t, cap.get.max_bcopy);
    AT(GET_DIRECT_MINIMUM, uct_iface_attr_t, cap.get.min_zcopy);
    AT(GET_DIRECT_LIMIT, uct_iface_attr_t, cap.get.max_zcopy);
    AT(FETCHING_ATOMICS, uct_iface_attr_t, cap.atomic64.fop_flags);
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
    VALUE(CAN_PUT_SHORT, UCT_IFACE_FLAG_PUT_SHORT);
    VALUE(CAN_PUT_AND_GET_COPY, UCT_IFACE_FLAG_PUT_BCOPY | UCT_IFACE_FLAG_GET_BCOPY);
    VALUE(CAN_PUT_AND_GET_DIRECT, UCT_IFACE_FLAG_PUT_ZCOPY | UCT_IFACE_FLAG_GET_ZCOPY);
    VALUE(CAN_CHECK, UCT_IFACE_FLAG_EP_CHECK);
    VALUE(CONNECTS_TO_INTERFACE, UCT_IFACE_FLAG_CONNECT_TO_IFACE);
    VALUE(CONNECTS_TO_ENDPOINT, UCT_IFACE_FLAG_CONNECT_TO_EP);
    VALUE(HANDLES_PEER_FAILURE, UCT_IFACE_FLAG_ERRHANDLE_PEER_FAILURE);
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
    VALUE(ATOMIC_ADD, UCT_ATOMIC_OP_ADD);
    VALUE(ATOMIC_COMPARE_AND_SWAP, UCT_ATOMIC_OP_CSWAP);

    AT(CREATE_INTERFACE, uct_ep_params_t, iface);
    AT(CREATE_DEVICE_ADDRESS, uct_ep_params_t, dev_addr);
    AT(CREATE_INTERFACE_ADDRESS, uct_ep_params_t, iface_addr);
    VALUE(CREATE_UNCONNECTED, UCT_EP_PARAM_FIELD_IFACE);
    VALUE(CREATE_CONNECTED, UCT_EP_PARAM_FIELD_IFACE | UCT_EP_PARAM_FIELD_DEV_ADDR | UCT_EP_PARAM_FIELD_IFACE_ADDR);

    VALUE(PENDING_SIZE, sizeof(uct_pending_req_t));
    AT(COMPLETION_COUNT, uct_completion_t, count);
    AT(COMPLETION_STATUS, uct_completion_t, status);
    VALUE(COMPLETION_SIZE, sizeof(uct_completion_t));

    OPERATION(PUT_SHORT, ep_put_short);
    OPERATION(PUT_COPY, ep_put_bcopy);
    OPERATION(PUT_DIRECT, ep_put_zcopy);
    OPERATION(GET_COPY, ep_get_bcopy);
    OPERATION(GET_DIRECT, ep_get_zcopy);
    OPERATION(COMPARE_AND_SWAP, ep_atomic_cswap64);
    OPERATION(FETCH, ep_atomic64_fetch);
    OPERATION(FENCE, ep_fence);
    OPERATION(SEND_SHORT, ep_am_short);
    OPERATION(SEND_COPY, ep_am_bcopy);
    OPERATION(PENDING_ADD, ep_pending_add);
    OPERATION(PENDING_PURGE, ep_pending_purge);
    OPERATION(FLUSH, ep_flush);
    OPERATION(PROGRESS_ENABLE, iface_progress_enable);
    OPERATION(PROGRESS_DISABLE, iface_progress_disable);
    return 0;
}
