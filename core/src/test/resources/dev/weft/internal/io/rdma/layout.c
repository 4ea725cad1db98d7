/* Prints what the headers of libibverbs say about each constant that LayoutTest lists. */
#include <infiniband/verbs.h>
#include <stddef.h>
#include <stdio.h>

#define VALUE(name, value) printf(#name " %ld\n", (long)(value))
#define SIZE(name, type) VALUE(name, sizeof(struct type))
#define FIELD(name, type, field) VALUE(name, offsetof(struct type, field))
#define REQUEST_FIELD(name, field) \
    _Static_assert(offsetof(struct ibv_send_wr, field) == offsetof(struct ibv_recv_wr, field), #field); \
    FIELD(name, ibv_send_wr, field)

_Static_assert(offsetof(struct ibv_send_wr, wr.atomic.remote_addr) == offsetof(struct ibv_send_wr, wr.rdma.remote_addr),
               "an atomic has its address where a read does");

int main(void)
{
    FIELD(CONTEXT_POLL_CQ, ibv_context, ops.poll_cq);
    FIELD(CONTEXT_REQ_NOTIFY_CQ, ibv_context, ops.req_notify_cq);
    FIELD(CONTEXT_POST_SRQ_RECV, ibv_context, ops.post_srq_recv);
    FIELD(CONTEXT_POST_SEND, ibv_context, ops.post_send);

    FIELD(CONTEXT_POST_RECV, ibv_context, ops.post_recv);
    FIELD(CONTEXT_EVENT_DESCRIPTOR, ibv_context, async_fd);
    FIELD(CHANNEL_DESCRIPTOR, ibv_comp_channel, fd);
    SIZE(EVENT_SIZE, ibv_async_event);
    FIELD(EVENT_ELEMENT, ibv_async_event, element);
    FIELD(EVENT_TYPE, ibv_async_event, event_type);
    VALUE(EVENT_CQ_ERR, IBV_EVENT_CQ_ERR);
    VALUE(EVENT_QP_FATAL, IBV_EVENT_QP_FATAL);
    VALUE(EVENT_QP_REQ_ERR, IBV_EVENT_QP_REQ_ERR);
    VALUE(EVENT_QP_ACCESS_ERR, IBV_EVENT_QP_ACCESS_ERR);
    VALUE(EVENT_DEVICE_FATAL, IBV_EVENT_DEVICE_FATAL);
    VALUE(EVENT_PORT_ERR, IBV_EVENT_PORT_ERR);
    VALUE(EVENT_SRQ_ERR, IBV_EVENT_SRQ_ERR);
    VALUE(EVENT_QP_LAST_WQE_REACHED, IBV_EVENT_QP_LAST_WQE_REACHED);
    VALUE(ACCESS_RELAXED_ORDERING, IBV_ACCESS_RELAXED_ORDERING);
    FIELD(REGION_LOCAL_KEY, ibv_mr, lkey);
    FIELD(REGION_REMOTE_KEY, ibv_mr, rkey);
    FIELD(QUEUE_PAIR_NUMBER, ibv_qp, qp_num);
    SIZE(DEVICE_SIZE, ibv_device_attr);
    FIELD(DEVICE_VENDOR, ibv_device_attr, vendor_id);
    FIELD(DEVICE_READS_SERVED, ibv_device_attr, max_qp_rd_atom);
    FIELD(DEVICE_READS_STARTED, ibv_device_attr, max_qp_init_rd_atom);
    FIELD(DEVICE_ATOMICS, ibv_device_attr, atomic_cap);
    FIELD(DEVICE_SHARED_QUEUES, ibv_device_attr, max_srq);
    FIELD(DEVICE_SHARED_RECEIVES, ibv_device_attr, max_srq_wr);
    VALUE(ATOMICS_GLOBAL, IBV_ATOMIC_GLOB);

    SIZE(PORT_SIZE, ibv_port_attr);
    FIELD(PORT_STATE, ibv_port_attr, state);
    FIELD(PORT_ACTIVE_MTU, ibv_port_attr, active_mtu);
    FIELD(PORT_GID_COUNT, ibv_port_attr, gid_tbl_len);
    FIELD(PORT_PARTITION_COUNT, ibv_port_attr, pkey_tbl_len);
    FIELD(PORT_LID, ibv_port_attr, lid);
    FIELD(PORT_FLAGS, ibv_port_attr, flags);
    VALUE(PORT_REQUIRES_GLOBAL, IBV_QPF_GRH_REQUIRED);
    FIELD(PORT_LINK_LAYER, ibv_port_attr, link_layer);

    SIZE(SHARED_QUEUE_SIZE, ibv_srq_init_attr);
    FIELD(SHARED_QUEUE_REQUESTS, ibv_srq_init_attr, attr.max_wr);
    FIELD(SHARED_QUEUE_SGES, ibv_srq_init_attr, attr.max_sge);
    SIZE(CREATE_SIZE, ibv_qp_init_attr);
    FIELD(CREATE_SEND_QUEUE, ibv_qp_init_attr, send_cq);
    FIELD(CREATE_RECEIVE_QUEUE, ibv_qp_init_attr, recv_cq);
    FIELD(CREATE_SHARED_QUEUE, ibv_qp_init_attr, srq);
    FIELD(CREATE_SEND_REQUESTS, ibv_qp_init_attr, cap.max_send_wr);
    FIELD(CREATE_RECEIVE_REQUESTS, ibv_qp_init_attr, cap.max_recv_wr);
    FIELD(CREATE_RECEIVE_SGES, ibv_qp_init_attr, cap.max_recv_sge);
    FIELD(CREATE_SEND_SGES, ibv_qp_init_attr, cap.max_send_sge);
    FIELD(CREATE_INLINE_BYTES, ibv_qp_init_attr, cap.max_inline_data);
    FIELD(CREATE_TYPE, ibv_qp_init_attr, qp_type);

    SIZE(MODIFY_SIZE, ibv_qp_attr);
    FIELD(MODIFY_STATE, ibv_qp_attr, qp_state);
    FIELD(MODIFY_MTU, ibv_qp_attr, path_mtu);
    FIELD(MODIFY_PEER_NUMBER, ibv_qp_attr, dest_qp_num);
    FIELD(MODIFY_ACCESS, ibv_qp_attr, qp_access_flags);
    FIELD(MODIFY_PEER_GID, ibv_qp_attr, ah_attr.grh.dgid);
    FIELD(MODIFY_GID_INDEX, ibv_qp_attr, ah_attr.grh.sgid_index);
    FIELD(MODIFY_HOP_LIMIT, ibv_qp_attr, ah_attr.grh.hop_limit);
    FIELD(MODIFY_TRAFFIC_CLASS, ibv_qp_attr, ah_attr.grh.traffic_class);
    FIELD(MODIFY_PEER_LID, ibv_qp_attr, ah_attr.dlid);
    FIELD(MODIFY_SERVICE_LEVEL, ibv_qp_attr, ah_attr.sl);
    FIELD(MODIFY_IS_GLOBAL, ibv_qp_attr, ah_attr.is_global);
    FIELD(MODIFY_PATH_PORT, ibv_qp_attr, ah_attr.port_num);
    FIELD(MODIFY_PARTITION_INDEX, ibv_qp_attr, pkey_index);
    FIELD(MODIFY_READS_STARTED, ibv_qp_attr, max_rd_atomic);
    FIELD(MODIFY_READS_SERVED, ibv_qp_attr, max_dest_rd_atomic);
    FIELD(MODIFY_RNR_TIMER, ibv_qp_attr, min_rnr_timer);
    FIELD(MODIFY_PORT, ibv_qp_attr, port_num);
    FIELD(MODIFY_TIMEOUT, ibv_qp_attr, timeout);
    FIELD(MODIFY_RETRIES, ibv_qp_attr, retry_cnt);
    FIELD(MODIFY_RNR_RETRIES, ibv_qp_attr, rnr_retry);

    SIZE(SGE_SIZE, ibv_sge);
    FIELD(SGE_ADDRESS, ibv_sge, addr);
    FIELD(SGE_LENGTH, ibv_sge, length);
    FIELD(SGE_LOCAL_KEY, ibv_sge, lkey);

    SIZE(RECEIVE_SIZE, ibv_recv_wr);
    SIZE(SEND_SIZE, ibv_send_wr);
    FIELD(SEND_OPERATION, ibv_send_wr, opcode);
    FIELD(SEND_FLAGS, ibv_send_wr, send_flags);
    FIELD(SEND_REMOTE_ADDRESS, ibv_send_wr, wr.rdma.remote_addr);
    FIELD(SEND_REMOTE_KEY, ibv_send_wr, wr.rdma.rkey);
    FIELD(SEND_ATOMIC_OPERAND, ibv_send_wr, wr.atomic.compare_add);
    FIELD(SEND_ATOMIC_REPLACEMENT, ibv_send_wr, wr.atomic.swap);
    FIELD(SEND_ATOMIC_KEY, ibv_send_wr, wr.atomic.rkey);

    SIZE(COMPLETION_SIZE, ibv_wc);
    FIELD(COMPLETION_ID, ibv_wc, wr_id);
    FIELD(COMPLETION_STATUS, ibv_wc, status);
    FIELD(COMPLETION_LENGTH, ibv_wc, byte_len);
    FIELD(COMPLETION_QUEUE_PAIR, ibv_wc, qp_num);

    REQUEST_FIELD(REQUEST_ID, wr_id);
    REQUEST_FIELD(REQUEST_NEXT, next);
    REQUEST_FIELD(REQUEST_SGE_LIST, sg_list);
    REQUEST_FIELD(REQUEST_SGE_COUNT, num_sge);

    VALUE(PORT_IS_ACTIVE, IBV_PORT_ACTIVE);
    VALUE(LINK_IS_ETHERNET, IBV_LINK_LAYER_ETHERNET);
    VALUE(MTU_4096, IBV_MTU_4096);
    VALUE(TYPE_RELIABLE, IBV_QPT_RC);
    VALUE(STATE_INITIAL, IBV_QPS_INIT);
    VALUE(STATE_READY_TO_RECEIVE, IBV_QPS_RTR);
    VALUE(STATE_READY_TO_SEND, IBV_QPS_RTS);
    VALUE(STATE_ERROR, IBV_QPS_ERR);
    VALUE(MASK_STATE, IBV_QP_STATE);
    VALUE(MASK_ACCESS, IBV_QP_ACCESS_FLAGS);
    VALUE(MASK_INITIAL, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS);
    VALUE(MASK_READY_TO_RECEIVE, IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
          IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER);
    VALUE(MASK_READY_TO_SEND, IBV_QP_STATE | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
          IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC);
    VALUE(ACCESS_LOCAL_WRITE, IBV_ACCESS_LOCAL_WRITE);
    VALUE(ACCESS_REMOTE_WRITE, IBV_ACCESS_REMOTE_WRITE);
    VALUE(ACCESS_REMOTE_READ, IBV_ACCESS_REMOTE_READ);
    VALUE(ACCESS_REMOTE_ATOMIC, IBV_ACCESS_REMOTE_ATOMIC);
    VALUE(OPERATION_WRITE, IBV_WR_RDMA_WRITE);
    VALUE(OPERATION_SEND, IBV_WR_SEND);
    VALUE(OPERATION_READ, IBV_WR_RDMA_READ);
    VALUE(OPERATION_COMPARE_AND_SWAP, IBV_WR_ATOMIC_CMP_AND_SWP);
    VALUE(OPERATION_FETCH_AND_ADD, IBV_WR_ATOMIC_FETCH_AND_ADD);
    VALUE(FLAG_SIGNALLED, IBV_SEND_SIGNALED);
    VALUE(FLAG_SOLICITED, IBV_SEND_SOLICITED);
    VALUE(FLAG_INLINE, IBV_SEND_INLINE);
    VALUE(STATUS_TOO_LONG, IBV_WC_LOC_LEN_ERR);
    VALUE(STATUS_LOCAL_PROTECTION, IBV_WC_LOC_PROT_ERR);
    VALUE(STATUS_FLUSHED, IBV_WC_WR_FLUSH_ERR);
    VALUE(STATUS_REMOTE_INVALID, IBV_WC_REM_INV_REQ_ERR);
    VALUE(STATUS_REMOTE_ACCESS, IBV_WC_REM_ACCESS_ERR);
    VALUE(STATUS_RETRIES_EXCEEDED, IBV_WC_RETRY_EXC_ERR);
    return 0;
}
